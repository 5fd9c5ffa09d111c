/* A WebSocket server with a thread for each client, so that a slow one holds up no other. */
#pragma once

#include "analyzer/serve/guest.h"
#include "analyzer/words/error.h"
#include "dissect/base/allowance.h"

enum {
    MOST_GUESTS = 64, /* at once */
};

typedef struct {
    GuestRules rules;
    /* Runs on the guest's own thread, once its upgrade is accepted. */
    void (*play)(void *context, Guest *guest);
    void *context;

    int listener;
    uint16_t port;
    atomic_int guests;
} Server;

/* Set the first three members. `address` is numeric, and a `port` of 0 takes any. */
bool server_listen(Server *server, const char *address, uint16_t port, Error *error);

/* Takes guests until `rules.end`, or until the brake is pulled, and then sees them out. */
void server_run(Server *server, Brake brake);
