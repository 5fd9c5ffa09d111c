/* TLS records to plain bytes, given the secrets of a key log. */
#pragma once

#include "dissect/session/inlet.h"

typedef enum {
    TLS_NOT,
    TLS_CLIENT_HELLO,
    TLS_SERVER_HELLO,
    TLS_MID_STREAM,
} TlsStart;

typedef struct {
    void *context;
    void (*data)(void *context, Direction from, Bytes bytes, Stamp stamp);
    void (*gap)(void *context, Direction from, Stamp stamp); /* of unknown size */
} TlsSink;

typedef struct Tls Tls;

TlsStart tls_probe(Bytes bytes);

Tls *tls_new(Inlet *inlet, TlsSink sink);
void tls_feed(Tls *tls, Direction from, Bytes bytes, Stamp stamp);
void tls_skip(Tls *tls, Direction from, uint64_t size, Stamp stamp);

/* Records wait a little for their secrets. The first tries them again, and the second stops
 * waiting. */
void tls_tick(Tls *tls, Nanos now);
void tls_flush(Tls *tls);

void tls_close(Tls *tls, Stamp stamp);
