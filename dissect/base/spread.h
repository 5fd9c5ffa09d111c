/* How any number of values are spread, to within 1%, in memory that grows with their range. */
#pragma once

#include "dissect/base/id_table.h"

/* Zeroed, it is empty. */
typedef struct {
    uint64_t count, smallest, largest;
    IdTable bins; /* of uint64_t */
} Spread;

void spread_add(Spread *spread, uint64_t value);

/* 0 for an empty one. */
uint64_t spread_percentile(const Spread *spread, unsigned percent);
void spread_free(Spread *spread);
