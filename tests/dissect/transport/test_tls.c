#include "dissect/capture/frames.h"
#include "dissect/codec/keylog.h"
#include "tests/support/suite.h"
#include "tests/support/tls_talk.h"

#define TLS13 "TLS_AES_128_GCM_SHA256"
#define TLS12 "ECDHE-ECDSA-AES128-GCM-SHA256"
#define UPGRADE "GET /global HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"

static Talk *secured(TlsPeers *peers, Bytes early_data)
{
    Talk *talk = talk_connected();
    tls_peers_connect(peers, talk, early_data);
    return talk;
}

static Talk *played(Talk *talk)
{
    dice_seed(3);
    talk_play(talk, 20);
    talk_packet(talk, FROM_SERVER, game_noise(9, 100, 100, "over several records"));
    return talk;
}

static Talk *upgraded_and_played(Talk *talk)
{
    talk_upgrade(talk, "/global", nullptr);
    return played(talk);
}

static Trace *with_keys(const Talk *talk, Bytes keylog)
{
    Trace *trace = trace_new(nullptr);
    trace_add_keys(trace, keylog);
    trace_add(trace, talk);
    return trace_finish(trace);
}

static void assert_as_plain(Trace *trace)
{
    assert_same_records(trace, trace_of(upgraded_and_played(talk_connected())));
    assert_string_equal(trace_connection(trace)->server_name, "game.test");
    const Ledger *ledger = &trace_connection(trace)->ledger;
    assert_int_equal(ledger->credited, ledger->received);
}

static void assert_decrypts(const Talk *talk, const TlsPeers *peers)
{
    assert_as_plain(with_keys(talk, buffer_bytes(peers->keylog)));
}

TEST(decrypts_each_version_and_cipher_fresh_and_resumed)
{
    static const char *const ciphers[] = {
        TLS13, "TLS_AES_256_GCM_SHA384",        "TLS_CHACHA20_POLY1305_SHA256",
        TLS12, "ECDHE-ECDSA-AES256-GCM-SHA384", "ECDHE-ECDSA-CHACHA20-POLY1305"};
    for (size_t i = 0; i < COUNT_OF(ciphers); i++) {
        TlsPeers *peers = tls_peers_new(ciphers[i]);
        for (int resumed = 0; resumed < 2; resumed++) {
            Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
            assert_string_equal(SSL_get_cipher_name(peers->ends[FROM_CLIENT]), ciphers[i]);
            assert_int_equal(SSL_session_reused(peers->ends[FROM_CLIENT]), resumed);
            assert_decrypts(talk, peers);
        }
    }
}

TEST(follows_renegotiations_of_tls_12)
{
    TlsPeers *peers = tls_peers_new(TLS12);
    SSL_CTX_set_options(peers->contexts[FROM_SERVER], SSL_OP_ALLOW_CLIENT_RENEGOTIATION);
    Talk *talk = secured(peers, NO_BYTES);
    tls_peers_renegotiate(peers, talk, FROM_CLIENT);
    talk_upgrade(talk, "/global", nullptr);
    tls_peers_renegotiate(peers, talk, FROM_SERVER);
    assert_int_equal(SSL_total_renegotiations(peers->ends[FROM_CLIENT]), 2);
    assert_decrypts(played(talk), peers);
}

/* OpenSSL 3.0 cannot encrypt a hello. What an observer meets is the extension, and secrets that are
 * logged under a random that it never saw. */
TEST(finds_the_secrets_of_an_encrypted_hello_among_others)
{
    for (int has_extension = 0; has_extension < 2; has_extension++) {
        TlsPeers *other = tls_peers_new(TLS13), *peers = tls_peers_new(TLS13);
        if (has_extension)
            SSL_CTX_add_custom_ext(peers->contexts[FROM_CLIENT], 0xfe0d, SSL_EXT_CLIENT_HELLO,
                                   nullptr, nullptr, nullptr, nullptr, nullptr);
        secured(other, NO_BYTES);
        Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
        Buffer *keylog = other->keylog;
        for (Bytes lines = buffer_bytes(peers->keylog); lines.size;) {
            Bytes line = bytes_split(&lines, '\n'), label = bytes_split(&line, ' ');
            buffer_printf(keylog, "%.*s 00000000%.*s\n", PRINT_BYTES(label),
                          PRINT_BYTES(bytes_skip(line, 8)));
        }
        if (has_extension)
            assert_as_plain(with_keys(talk, buffer_bytes(keylog)));
        else
            assert_codes(with_keys(talk, buffer_bytes(keylog)), "capture.encrypted");
    }
}

TEST(reads_a_request_sent_as_early_data)
{
    TlsPeers *peers = tls_peers_new(TLS13);
    secured(peers, NO_BYTES);
    Talk *talk = secured(peers, LITERAL(UPGRADE));
    assert_int_equal(SSL_get_early_data_status(peers->ends[FROM_CLIENT]), SSL_EARLY_DATA_ACCEPTED);
    talk_send(talk, FROM_SERVER, LITERAL("HTTP/1.1 101 OK\r\n\r\n"));
    assert_decrypts(played(talk), peers);
}

static int refuse(SSL *, void *)
{
    return 0;
}

TEST(early_data_that_was_refused_is_not_read_twice)
{
    TlsPeers *peers = tls_peers_new(TLS13);
    secured(peers, NO_BYTES);
    SSL_CTX_set_allow_early_data_cb(peers->contexts[FROM_SERVER], refuse, nullptr);
    Talk *talk = secured(peers, LITERAL(UPGRADE));
    assert_int_equal(SSL_get_early_data_status(peers->ends[FROM_CLIENT]), SSL_EARLY_DATA_REJECTED);
    assert_decrypts(upgraded_and_played(talk), peers);
}

TEST(follows_a_hello_retry_request)
{
    TlsPeers *peers = tls_peers_new(TLS13);
    SSL_CTX_set1_groups_list(peers->contexts[FROM_CLIENT], "X25519:P-256");
    SSL_CTX_set1_groups_list(peers->contexts[FROM_SERVER], "P-256");
    Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
    assert_true(bytes_contain(talk->segments.items[4].payload, "\xcf\x21\xad\x74"));
    assert_decrypts(talk, peers);
}

TEST(follows_key_updates_and_padding)
{
    TlsPeers *peers = tls_peers_new("TLS_AES_256_GCM_SHA384");
    SSL_CTX_set_block_padding(peers->contexts[FROM_SERVER], 256);
    Talk *talk = secured(peers, NO_BYTES);
    assert_true(SSL_key_update(peers->ends[FROM_CLIENT], SSL_KEY_UPDATE_REQUESTED));
    talk_upgrade(talk, "/global", nullptr);
    assert_true(SSL_key_update(peers->ends[FROM_SERVER], SSL_KEY_UPDATE_REQUESTED));
    assert_decrypts(played(talk), peers);
}

TEST(reads_tls_through_a_proxy)
{
    TlsPeers *peers = tls_peers_new(TLS13);
    Talk *talk = talk_connected();
    talk_send(talk, FROM_CLIENT, LITERAL("CONNECT game.test:443 HTTP/1.1\r\n\r\n"));
    talk_send(talk, FROM_SERVER, LITERAL("HTTP/1.1 200 OK\r\n\r\n"));
    tls_peers_connect(peers, talk, NO_BYTES);
    assert_decrypts(upgraded_and_played(talk), peers);
}

TEST(a_gap_or_a_damaged_record_costs_little)
{
    for (size_t i = 0; i < 4; i++) {
        TlsPeers *peers = tls_peers_new(i % 2 ? TLS12 : TLS13);
        Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
        Trace *whole = with_keys(talk, buffer_bytes(peers->keylog));
        size_t victim = whole->packets.items[0].stamp.frame;
        Segment *segment = &talk->segments.items[victim];
        segment->payload = make_flipped(segment->payload, 15, 1);
        Trace *trace = with_keys(talk_without(talk, victim, i / 2), buffer_bytes(peers->keylog));
        assert_codes(trace, "capture.gap");
        assert_true(trace_is_part_of(trace, whole));
        assert_int_equal(trace->packets.count, whole->packets.count - 1);
    }
}

static void assert_encrypted(Trace *trace, const char *reason)
{
    assert_codes(trace, "capture.encrypted");
    assert_protocol(trace, "tls");
    assert_true(trace_says(trace, reason) && trace_says(trace, "SSLKEYLOGFILE"));
}

static Bytes with_wrong_secrets(Bytes keylog)
{
    Buffer *out = arena_buffer();
    while (keylog.size) {
        Bytes line = bytes_split(&keylog, '\n');
        buffer_printf(out, "%.*s00000000\n", PRINT_BYTES(bytes_head(line, line.size - 8)));
    }
    return buffer_bytes(out);
}

TEST(says_why_it_cannot_decrypt)
{
    for (size_t i = 0; i < 2; i++) {
        TlsPeers *peers = tls_peers_new(i ? TLS12 : TLS13), *others = tls_peers_new(TLS13);
        Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
        Bytes keys = buffer_bytes(peers->keylog);
        secured(others, NO_BYTES);
        assert_encrypted(trace_of(talk), "'game.test' is not decrypted: there is no key log");
        assert_encrypted(with_keys(talk, buffer_bytes(others->keylog)), "has no secrets for it");
        assert_encrypted(with_keys(talk, with_wrong_secrets(keys)), "do not decrypt it");
        assert_encrypted(with_keys(talk_without(talk, 0, 12), keys), "handshake was not captured");
    }
    TlsPeers *peers = tls_peers_new("ECDHE-ECDSA-AES128-SHA256");
    Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
    assert_encrypted(with_keys(talk, buffer_bytes(peers->keylog)), "0xc023");
}

TEST(waits_a_while_for_a_key_log_that_is_still_written)
{
    for (Nanos delay = 2 * SECOND; delay < 10 * SECOND; delay += 4 * SECOND) {
        TlsPeers *peers = tls_peers_new(TLS13);
        Talk *talk = upgraded_and_played(secured(peers, NO_BYTES));
        Trace *trace = trace_new(&(DissectOptions){.keys_may_arrive = true});
        trace_add(trace, talk);
        capture_tick(trace->dissector, talk->now + delay);
        assert_int_equal(trace->packets.count, 0);
        trace_add_keys(trace, buffer_bytes(peers->keylog));
        capture_tick(trace->dissector, talk->now + delay);
        assert_int_equal(trace->packets.count > 0, delay < 5 * SECOND);
        if (delay < 5 * SECOND)
            assert_as_plain(trace_finish(trace));
        else
            assert_encrypted(trace_finish(trace), "no key log");
    }
}

TEST(a_stream_that_ends_inside_a_record_is_cut_off)
{
    TlsPeers *peers = tls_peers_new(TLS13);
    Talk *talk = secured(peers, NO_BYTES);
    talk_upgrade(talk, "/global", nullptr);
    talk_packet(talk, FROM_SERVER, game_init());
    LAST(talk->segments).payload.size--;
    Trace *trace = with_keys(talk, buffer_bytes(peers->keylog));
    assert_codes(trace, "capture.cut-off");
    assert_true(trace_connection(trace)->init.stops_short);
}

TEST(a_key_log_takes_only_sound_lines)
{
    Keylog *keylog = dissector_keylog(trace_new(nullptr)->dissector);
    Bytes random = make_repeated(LITERAL("0A"), 32), label = LITERAL("CLIENT_RANDOM ");
    assert_false(keylog_add_line(keylog, JOIN(LITERAL("# "), label, random, LITERAL(" 01"))));
    assert_false(keylog_add_line(keylog, JOIN(label, random, LITERAL("00 01"))));
    assert_false(keylog_add_line(keylog, JOIN(label, random, LITERAL(" "), random, random)));
    assert_true(keylog_add_line(keylog, JOIN(label, random, LITERAL("\tbeef\r"))));
    assert_true(bytes_is(keylog_find(keylog, SECRET_MASTER, make_repeated(LITERAL("\n"), 32).data),
                         "\xbe\xef"));
}

SUITE(CASE(decrypts_each_version_and_cipher_fresh_and_resumed),
      CASE(follows_renegotiations_of_tls_12),
      CASE(finds_the_secrets_of_an_encrypted_hello_among_others),
      CASE(reads_a_request_sent_as_early_data), CASE(early_data_that_was_refused_is_not_read_twice),
      CASE(follows_a_hello_retry_request), CASE(follows_key_updates_and_padding),
      CASE(reads_tls_through_a_proxy), CASE(a_gap_or_a_damaged_record_costs_little),
      CASE(says_why_it_cannot_decrypt), CASE(waits_a_while_for_a_key_log_that_is_still_written),
      CASE(a_stream_that_ends_inside_a_record_is_cut_off), CASE(a_key_log_takes_only_sound_lines))
