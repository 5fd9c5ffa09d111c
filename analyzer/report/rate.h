/* The bytes of the last second, over a window that slides with each packet. */
#pragma once

#include "dissect/records/records.h"

typedef struct {
    Stamp stamp;
    uint64_t packet, bytes;
} RateSample;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(RateSample) samples;
    size_t first;
    uint64_t bytes;
    uint32_t clock_steps;
    uint64_t stepped_at; /* the first packet that came after a step of the clock, or 0 */
} Rate;

/* Returns the bytes in the second that ends with this packet. No second spans a step. */
uint64_t rate_add(Rate *rate, const Connection *connection, const Packet *packet);

/* The number of the earliest packet in that second. */
uint64_t rate_first_packet(const Rate *rate);

void rate_free(Rate *rate);
