#include "tests/support/tls_talk.h"

#include <openssl/err.h>

#include "dissect/codec/keylog.h"

static void insist(bool done)
{
    if (done)
        return;
    ERR_print_errors_fp(stderr);
    abort();
}

static void log_key(const SSL *end, const char *line)
{
    buffer_printf(SSL_CTX_get_app_data(SSL_get_SSL_CTX(end)), "%s\n", line);
}

static void give_certificate(SSL_CTX *server)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    insist(X509_set_pubkey(certificate, key) &&
           X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
           X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
           X509_sign(certificate, key, EVP_sha256()) &&
           SSL_CTX_use_certificate(server, certificate) && SSL_CTX_use_PrivateKey(server, key));
    X509_free(certificate);
    EVP_PKEY_free(key);
}

static void release(void *context)
{
    TlsPeers *peers = context;
    for (size_t i = 0; i < 2; i++) {
        SSL_free(peers->ends[i]);
        SSL_CTX_free(peers->contexts[i]);
    }
    free(peers);
}

TlsPeers *tls_peers_new(const char *cipher)
{
    TlsPeers *peers = arena_adopt(NEW(TlsPeers), release);
    bool is_13 = strncmp(cipher, "TLS_", 4) == 0;
    for (size_t i = 0; i < 2; i++) {
        SSL_CTX *context = peers->contexts[i] = SSL_CTX_new(TLS_method());
        insist(SSL_CTX_set_max_proto_version(context, is_13 ? TLS1_3_VERSION : TLS1_2_VERSION) &&
               (is_13 ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list)(context, cipher));
    }
    give_certificate(peers->contexts[FROM_SERVER]);
    SSL_CTX_set_max_early_data(peers->contexts[FROM_SERVER], 4096);
    peers->keylog = arena_buffer();
    SSL_CTX_set_app_data(peers->contexts[FROM_CLIENT], peers->keylog);
    SSL_CTX_set_keylog_callback(peers->contexts[FROM_CLIENT], log_key);
    return peers;
}

/* Moves what one end has written to the other, and into the capture. */
static void carry(TlsPeers *peers, Talk *talk, Direction from)
{
    BIO *written = SSL_get_wbio(peers->ends[from]);
    char *data;
    size_t size = (size_t)BIO_get_mem_data(written, &data);
    tcp_writer_send(&talk->tcp, from, bytes_of(data, size), talk->now += MILLISECOND);
    BIO_write(SSL_get_rbio(peers->ends[opposite(from)]), data, (int)size);
    (void)BIO_reset(written);
}

static void read_all(SSL *end)
{
    for (char ignored[4096]; SSL_read(end, ignored, sizeof ignored) > 0;)
        continue;
}

static void send_encrypted(Talk *talk, Direction from, Bytes bytes)
{
    TlsPeers *peers = talk->wrapper;
    insist(SSL_write(peers->ends[from], bytes.data, (int)bytes.size) == (int)bytes.size);
    carry(peers, talk, from);
    read_all(peers->ends[opposite(from)]);
}

static void make_ends(TlsPeers *peers)
{
    SSL_SESSION *session = peers->ends[0] ? SSL_get1_session(peers->ends[FROM_CLIENT]) : nullptr;
    for (size_t i = 0; i < 2; i++) {
        if (peers->ends[i]) /* or else OpenSSL forgets the session */
            SSL_set_shutdown(peers->ends[i], SSL_SENT_SHUTDOWN);
        SSL_free(peers->ends[i]);
        peers->ends[i] = SSL_new(peers->contexts[i]);
        SSL_set_bio(peers->ends[i], BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    }
    SSL_set_accept_state(peers->ends[FROM_SERVER]);
    SSL_set_connect_state(peers->ends[FROM_CLIENT]);
    insist(SSL_set_tlsext_host_name(peers->ends[FROM_CLIENT], "game.test") &&
           SSL_set_session(peers->ends[FROM_CLIENT], session));
    SSL_SESSION_free(session);
}

void tls_peers_connect(TlsPeers *peers, Talk *talk, Bytes early_data)
{
    make_ends(peers);
    SSL *server = peers->ends[FROM_SERVER], *client = peers->ends[FROM_CLIENT];
    size_t size;
    if (early_data.size)
        insist(SSL_write_early_data(client, early_data.data, early_data.size, &size));
    bool early = early_data.size;
    for (int round = 0; round < 4; round++) {
        SSL_do_handshake(client);
        read_all(client);
        carry(peers, talk, FROM_CLIENT);
        char ignored[4096];
        early = early && SSL_read_early_data(server, ignored, sizeof ignored, &size) !=
                             SSL_READ_EARLY_DATA_FINISH;
        if (!early)
            read_all(server);
        carry(peers, talk, FROM_SERVER);
    }
    insist(SSL_is_init_finished(server) && SSL_is_init_finished(client));
    talk->wrap = send_encrypted;
    talk->wrapper = peers;
}

void tls_peers_renegotiate(TlsPeers *peers, Talk *talk, Direction asker)
{
    insist(SSL_renegotiate(peers->ends[asker]));
    SSL_do_handshake(peers->ends[asker]);
    Direction from = asker;
    for (int turn = 0; turn < 6; turn++, from = opposite(from)) {
        carry(peers, talk, from);
        read_all(peers->ends[opposite(from)]);
    }
}

void trace_add_keys(Trace *trace, Bytes keylog)
{
    while (keylog.size)
        keylog_add_line(dissector_keylog(trace->dissector), bytes_split(&keylog, '\n'));
}
