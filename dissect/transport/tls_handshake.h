/* What ties a TLS or QUIC connection to its secrets in the key log. */
#pragma once

#include "dissect/session/inlet.h"
#include "dissect/transport/tls_cipher.h"
#include "dissect/transport/tls_hello.h"

/* How long sealed bytes wait for a key log that is still being written. */
constexpr Nanos LONGEST_WAIT_FOR_SECRETS = 5 * SECOND;

typedef enum {
    EPOCH_EARLY,
    EPOCH_HANDSHAKE,
    EPOCH_TRAFFIC,
} Epoch;

/* Set the first, and zero the rest. The arrays are by Direction. */
typedef struct {
    Inlet *inlet;
    TlsHello hellos[2];
    bool said_hello[2];
    Buffer unfinished[2];
    size_t secrets_tried;
} TlsHandshake;

/* Takes handshake messages from the start of a hello on, in any pieces. Returns true when the
 * first message is over. A later hello replaces an earlier one. */
bool tls_handshake_add(TlsHandshake *handshake, Direction from, Bytes fragment);
void tls_handshake_free(TlsHandshake *handshake);

static inline bool tls_handshake_has_hellos(const TlsHandshake *handshake)
{
    return handshake->said_hello[FROM_CLIENT] && handshake->said_hello[FROM_SERVER];
}

static inline bool tls_handshake_is_13(const TlsHandshake *handshake)
{
    return handshake->hellos[FROM_SERVER].is_13;
}

/* Null before the server's hello, and for one that cannot be read. */
const TlsSuite *tls_handshake_suite(const TlsHandshake *handshake);

/* No bytes if the key log lacks it. */
Bytes tls_handshake_secret(const TlsHandshake *handshake, Direction from, Epoch epoch);

/* Whether those of both directions' traffic are there. */
bool tls_handshake_has_secrets(const TlsHandshake *handshake);

/* Whether hellos or secrets that are lacking may still come. */
bool tls_handshake_is_hopeful(const TlsHandshake *handshake);

/* The secrets of an accepted Encrypted Client Hello are logged under a random that is encrypted
 * too. If that may be so here, this tries the key log's secrets of one direction and epoch. */
void tls_handshake_search(TlsHandshake *handshake, Direction from, Epoch epoch, SecretTrial *fits,
                          void *context);

/* Says why the connection is not decrypted, and how to get a key log. `name` is "TLS" or "QUIC". */
void tls_handshake_report(const TlsHandshake *handshake, const char *name, Stamp stamp);
