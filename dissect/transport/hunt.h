/* Finds a WebSocket frame boundary in a stream that was joined late or has a gap.
 *
 * Almost any two bytes are a legal header, so one proves nothing. Every place that could start a
 * frame is followed from header to header until it meets an illegal one, and a boundary is believed
 * only after several frames in a row.
 */
#pragma once

#include "dissect/records/records.h"

typedef struct Hunt Hunt;

typedef struct {
    uint64_t start;
    Stamp stamp;
    Boundary boundary;
    bool masked;
    bool sender_known; /* by its content, when it is not masked */
    Direction from;
} HuntResult;

Hunt *hunt_new(bool may_deflate);
void hunt_free(Hunt *hunt);

/* Takes the bytes of one segment, and returns whether a boundary is now certain. */
bool hunt_feed(Hunt *hunt, Bytes bytes, Stamp stamp, bool is_websocket, HuntResult *found);

/* Settles for less, as no more will come. It takes less still in a stream known to be WebSocket. */
bool hunt_conclude(Hunt *hunt, bool is_websocket, HuntResult *found);

/* Passes on the segments from the boundary that was found. */
void hunt_replay(const Hunt *hunt, const HuntResult *found,
                 void (*read)(void *context, Bytes bytes, Stamp stamp), void *context);
