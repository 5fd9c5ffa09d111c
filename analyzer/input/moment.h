/* A point in an input, as --at names it. */
#pragma once

#include "dissect/records/records.h"

/* Zeroed, it is the end. */
typedef struct {
    enum {
        AT_END,
        AT_PACKET,
        AT_TIME
    } kind;
    uint64_t packet; /* of each connection */
    Nanos time;      /* since the start of the input */
} Moment;

/* Whether the packet has come by then. */
static inline bool moment_includes(Moment moment, const Packet *packet, Nanos start_time)
{
    if (moment.kind == AT_TIME)
        return packet->stamp.time - start_time <= moment.time;
    return moment.kind == AT_END || packet->number <= moment.packet;
}
