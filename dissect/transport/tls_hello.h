/* What the two hellos say that decryption needs. */
#pragma once

#include "dissect/codec/keylog.h"

typedef struct {
    uint8_t random[TLS_RANDOM_BYTES];
    Bytes server_name; /* the client's */
    uint16_t suite;    /* the server's */
    bool is_13;        /* likewise */
} TlsHello;

/* Takes the body of the handshake message. */
bool tls_hello_read(Bytes body, bool from_client, TlsHello *hello);

/* Whether a handshake message, with its header, is the server's consent to 0-RTT data. */
bool tls_accepts_early_data(Bytes message);
