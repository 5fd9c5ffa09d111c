/* Matches pongs to pings by their payloads (RFC 6455, section 5.5.3). */
#pragma once

#include "dissect/records/records.h"

/* The latest of one side that have no pong yet. Zeroed, it is empty. */
typedef struct {
    uint32_t hashes[16];
    size_t count;
} WaitingPings;

void pings_add(Pings *pings, WaitingPings *waiting, Bytes payload);

/* `waiting` is the other side's. A pong that answers none of them is a mere heartbeat. */
void pings_answer(Pings *pings, WaitingPings *waiting, Bytes payload);
