/* A server's side of one WebSocket connection. */
#pragma once

#include <openssl/ssl.h>
#include <stdatomic.h>

#include "dissect/records/records.h"

typedef struct {
    SSL_CTX *tls;       /* or null */
    const char *origin; /* whose pages may connect beside this machine's own, or "*"; may be null */
    _Atomic Nanos end;  /* by clock_steady() */
    Nanos farewell;     /* how much longer a slow reader or a close may take */
    /* Is told of a page that is not let in, on that guest's thread. May be null. */
    void (*on_refusal)(Bytes origin);
} GuestRules;

typedef struct {
    const GuestRules *rules;
    int socket;
    BIO *stream;
    Buffer target; /* of its request */
    Buffer input, frame;
    bool is_gone, said_close;
    Tally sent, received;
    uint64_t pongs;
    /* Is given the payload of each binary frame. May be null. */
    void (*on_binary)(void *context, Bytes payload);
    void *context;
} Guest;

/* Takes over the socket, and answers its request. Free the guest even if this fails. */
bool guest_welcome(Guest *guest, int socket, const GuestRules *rules);
void guest_free(Guest *guest);

bool guest_is_playing(const Guest *guest);
bool guest_send(Guest *guest, uint8_t opcode, Bytes payload);

/* Reads what it sends and answers its pings, until the deadline or the end of play. */
void guest_listen(Guest *guest, Nanos deadline);

/* Sends a close frame, and waits for the answer. */
void guest_close(Guest *guest);
