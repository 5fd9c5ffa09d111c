/* The demo server's side of one connection. */
#pragma once

#include <openssl/ssl.h>
#include <stdatomic.h>

#include "dissect/records/records.h"

typedef struct {
    bool encoded;
    uint32_t ticks;
    double megabits; /* a second, or 0 for no padding */
    SSL_CTX *tls;    /* or NULL */
    _Atomic Nanos end;
} DemoSettings;

Nanos demo_clock(void);

/* Plays until the ticks, the time or the client run out. Closes `socket` and prints the counts. */
void demo_serve(int socket, const DemoSettings *settings);
