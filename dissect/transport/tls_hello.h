/* What the two hellos say that decryption needs. */
#pragma once

#include "dissect/codec/keylog.h"
#include "dissect/records/records.h"

typedef struct {
    uint8_t random[TLS_RANDOM_BYTES];
    Bytes server_name;     /* the client's, as are the next two */
    bool may_hide_another; /* it has an Encrypted Client Hello, or pretends to */
    bool lacks_http3;      /* it lists application protocols, and not that one */
    uint16_t suite;        /* the server's */
    bool is_13;            /* likewise */
} TlsHello;

static inline uint8_t tls_hello_type(Direction from)
{
    return from == FROM_CLIENT ? 1 : 2;
}

/* Takes the body of the handshake message. */
bool tls_hello_read(Bytes body, bool from_client, TlsHello *hello);

/* Whether a handshake message, with its header, is the server's consent to 0-RTT data. */
bool tls_accepts_early_data(Bytes message);
