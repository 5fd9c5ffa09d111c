/* The bytes of the last second, over a window that slides with each packet. */
#pragma once

#include "dissect/records.h"

typedef struct {
    Nanos time;
    uint64_t bytes;
} RateSample;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(RateSample) samples;
    size_t first;
    uint64_t bytes;
} Rate;

/* Returns the bytes in the second that ends with this packet. */
uint64_t rate_add(Rate *rate, Nanos time, uint64_t bytes);
void rate_free(Rate *rate);
