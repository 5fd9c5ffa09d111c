/* Summaries of any amount of traffic, in a fixed amount of memory. */
#pragma once

#include "dissect/records/records.h"

/* Bytes over time. When it is full, neighbouring steps merge. Zeroed, it is empty. */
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

enum {
    SPREAD_OCTAVES = 64,
    SPREAD_STEPS = 64, /* in an octave, so percentiles are within 1% */
};

/* How values are spread. Zeroed, it is empty. */
typedef struct {
    uint64_t count, smallest, largest;
    Tally octaves[SPREAD_OCTAVES]; /* 0, 1, 2 to 3, 4 to 7 and so on, with the sum of each */
    uint64_t steps[SPREAD_OCTAVES][SPREAD_STEPS];
} Spread;

void spread_add(Spread *spread, uint64_t value);
uint64_t spread_percentile(const Spread *spread, unsigned percent);

static inline uint64_t spread_octave_start(size_t octave)
{
    return ((uint64_t)1 << octave) >> 1;
}
