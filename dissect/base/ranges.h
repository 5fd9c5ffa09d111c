/* A set of numbers that mostly come in runs, such as those of packets or streams. */
#pragma once

#include "dissect/base/memory.h"

typedef struct {
    uint64_t first, end; /* `end` is past the last */
} Range;

/* In order, and not touching. Zeroed, it is empty. Past 1,024 runs the lowest hole is filled. */
typedef ARRAY(Range) Ranges;

/* Returns false if it was there already. It must be below UINT64_MAX. */
bool ranges_add(Ranges *ranges, uint64_t number);

/* The least number from `from` on that is not in the set. */
uint64_t ranges_next_missing(const Ranges *ranges, uint64_t from);

static inline bool ranges_have(const Ranges *ranges, uint64_t number)
{
    return ranges_next_missing(ranges, number) != number;
}

/* One past the largest, or 0. */
static inline uint64_t ranges_end(const Ranges *ranges)
{
    return ranges->count ? LAST(*ranges).end : 0;
}
