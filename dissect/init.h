/* Finds where a connection's init ends, from the role that its protocol gives each packet. */
#pragma once

#include "dissect/protocol.h"

enum {
    /* Once an object is placed, a packet must bring this much in new sprites to belong. */
    INIT_CONTINUATION_BYTES = 16 * 1024,
};

typedef struct {
    Nanos last_heard; /* from the server */
    unsigned empty_run;
    bool ends_after_packet;
} InitTracker;

void init_open(Session *session);

/* For server packets while the init is open. The first sets `packet->init`. */
void init_before_packet(Session *session, Packet *packet);
void init_after_packet(Session *session);

/* A server packet of this size was lost. Returns whether the init is the worse for it. */
bool init_lose(Session *session, uint64_t size);

void init_close(Session *session, Nanos now);
