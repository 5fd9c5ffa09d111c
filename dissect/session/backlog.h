/* The events of a connection, kept in order until it is known what to do with them. */
#pragma once

#include "dissect/session/session.h"

typedef struct {
    enum {
        EVENT_PACKET,
        EVENT_LOSS,
        EVENT_FINDING
    } kind;
    Loss loss;
    Finding finding;
    void *owned; /* a packet's bytes or a finding's text */
} BacklogEvent;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(BacklogEvent) events;
    ARRAY(Packet) packets;
    size_t bytes;
} Backlog;

/* The packet's bytes stay the caller's until backlog_copy_last(). */
void backlog_add_packet(Backlog *backlog, const Packet *packet);
void backlog_copy_last(Backlog *backlog);

void backlog_add_loss(Backlog *backlog, Loss loss);
void backlog_add_finding(Backlog *backlog, const Finding *finding);

/* Delivers everything to the session. */
void backlog_replay(Backlog *backlog, Session *session);
void backlog_free(Backlog *backlog);
