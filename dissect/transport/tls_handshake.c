#include "dissect/transport/tls_handshake.h"

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/session/shared.h"

bool tls_handshake_add(TlsHandshake *handshake, Direction from, Bytes fragment)
{
    Buffer *unfinished = &handshake->unfinished[from];
    buffer_add(unfinished, fragment);
    Cursor cursor = cursor_of(buffer_bytes(unfinished));
    uint32_t header = cursor_u32be(&cursor);
    Bytes body = cursor_bytes(&cursor, header & 0xffffff);
    if (cursor.overrun && unfinished->size <= LIMIT_HEADER_BYTES)
        return false;
    TlsHello hello;
    Connection *connection = inlet_connection(handshake->inlet);
    if (header >> 24 == tls_hello_type(from) && tls_hello_read(body, from == FROM_CLIENT, &hello)) {
        if (hello.server_name.size && !connection->server_name)
            connection->server_name = memory_copy(hello.server_name);
        hello.server_name = NO_BYTES;
        handshake->hellos[from] = hello;
        handshake->said_hello[from] = true;
    }
    buffer_free(unfinished);
    return true;
}

void tls_handshake_free(TlsHandshake *handshake)
{
    buffer_free(&handshake->unfinished[FROM_SERVER]);
    buffer_free(&handshake->unfinished[FROM_CLIENT]);
}

const TlsSuite *tls_handshake_suite(const TlsHandshake *handshake)
{
    return tls_suite(handshake->hellos[FROM_SERVER].suite);
}

static SecretKind kind_of(const TlsHandshake *handshake, Direction from, Epoch epoch)
{
    static const SecretKind kinds[2][3] = {
        [FROM_SERVER] = {SECRET_KIND_COUNT, SECRET_SERVER_HANDSHAKE, SECRET_SERVER_TRAFFIC},
        [FROM_CLIENT] = {SECRET_CLIENT_EARLY, SECRET_CLIENT_HANDSHAKE, SECRET_CLIENT_TRAFFIC},
    };
    return tls_handshake_is_13(handshake) ? kinds[from][epoch] : SECRET_MASTER;
}

static Keylog *keylog_of(const TlsHandshake *handshake)
{
    return handshake->inlet->dissector->keylog;
}

Bytes tls_handshake_secret(const TlsHandshake *handshake, Direction from, Epoch epoch)
{
    if (!tls_handshake_has_hellos(handshake))
        return NO_BYTES;
    return keylog_find(keylog_of(handshake), kind_of(handshake, from, epoch),
                       handshake->hellos[FROM_CLIENT].random);
}

bool tls_handshake_has_secrets(const TlsHandshake *handshake)
{
    return tls_handshake_secret(handshake, FROM_SERVER, EPOCH_TRAFFIC).size &&
           tls_handshake_secret(handshake, FROM_CLIENT, EPOCH_TRAFFIC).size;
}

bool tls_handshake_is_hopeful(const TlsHandshake *handshake)
{
    return !tls_handshake_has_hellos(handshake) ||
           handshake->inlet->dissector->options.keys_may_arrive;
}

void tls_handshake_search(TlsHandshake *handshake, Direction from, Epoch epoch, SecretTrial *fits,
                          void *context)
{
    TlsHello *hello = &handshake->hellos[FROM_CLIENT];
    if (hello->may_hide_another && tls_handshake_is_13(handshake) &&
        tls_handshake_suite(handshake) && tls_handshake_secret(handshake, from, epoch).size == 0)
        keylog_search(keylog_of(handshake), kind_of(handshake, from, epoch),
                      &handshake->secrets_tried, fits, context, hello->random);
}

static Phrase reason_for_failing(const TlsHandshake *handshake)
{
    if (!tls_handshake_has_hellos(handshake))
        return phrase("its handshake was not captured");
    if (!tls_handshake_suite(handshake))
        return phrase("its cipher suite 0x%04x is neither AES-GCM nor ChaCha20-Poly1305",
                      handshake->hellos[FROM_SERVER].suite);
    if (tls_handshake_has_secrets(handshake))
        return phrase("the key log's secrets do not decrypt it");
    if (keylog_count(keylog_of(handshake)))
        return phrase("the key log has no secrets for it");
    return phrase("there is no key log");
}

void tls_handshake_report(const TlsHandshake *handshake, const char *name, Stamp stamp)
{
    const Connection *connection = inlet_connection(handshake->inlet);
    const char *server = connection->server_name ? connection->server_name : connection->server;
    session_report(inlet_session(handshake->inlet), FINDING_CAPTURE_ENCRYPTED, place_at(stamp),
                   "%s to %s is not decrypted: %s. Before connecting, start Chrome or Firefox with "
                   "SSLKEYLOGFILE=keys.log, or Node with --tls-keylog=keys.log, and then give "
                   "--keylog keys.log",
                   name, text_quote(bytes_of_text(server)).text,
                   reason_for_failing(handshake).text);
}
