/* The gaps between a connection's packets. */
#pragma once

#include <stdckdint.h>

#include "dissect/records/records.h"

/* Of one direction. Zeroed, the next packet has no gap, which is also right after a loss. */
typedef struct {
    Nanos last_time;
    uint32_t clock_steps;
    bool has_last, last_was_play;
} Pace;

/* Sets the packet's gap, and counts one of the server's in play. A flaw of the recording's clock
 * makes none. */
static inline void pace_add(Pace *pace, Connection *connection, Packet *packet)
{
    bool is_play = !packet->init && connection->init.state != INIT_OPEN;
    bool has_stepped = pace->clock_steps != connection->clock_steps;
    connection->gap_at_step |= has_stepped && pace->last_was_play;
    if (!pace->has_last || connection->untimed || has_stepped ||
        ckd_sub(&packet->gap, packet->stamp.time, pace->last_time))
        packet->gap = NO_GAP;
    else
        packet->gap = GREATER(packet->gap, 0);
    if (packet->from == FROM_SERVER && packet->gap != NO_GAP && pace->last_was_play) {
        if ((uint64_t)packet->gap > connection->gaps.largest)
            connection->after_longest_gap = packet->number;
        spread_add(&connection->gaps, (uint64_t)packet->gap);
    }
    *pace = (Pace){packet->stamp.time, connection->clock_steps, true, is_play};
}
