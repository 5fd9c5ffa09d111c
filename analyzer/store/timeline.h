/* Bytes over any length of time, in a fixed amount of memory. */
#pragma once

#include "dissect/records/records.h"

/* When it is full, neighbouring steps merge. Zeroed, it is empty. */
typedef struct {
    Nanos start, step;
    ARRAY(uint64_t) bytes;
} Timeline;

/* `most_steps` must be even. */
void timeline_add(Timeline *timeline, Nanos time, uint64_t bytes, size_t most_steps);

/* Cuts the whole time into `count` equal parts and gives the bytes a second in each. Returns the
 * highest. */
double timeline_rates(const Timeline *timeline, double *rates, size_t count);

static inline Nanos timeline_length(const Timeline *timeline)
{
    return timeline->step * (Nanos)timeline->bytes.count;
}
