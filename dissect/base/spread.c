#include "dissect/base/spread.h"

enum {
    /* A bin is a value's leading bits, and how many were shifted out. */
    KEPT_BITS = 7,
};

static uint16_t bin_of(uint64_t value)
{
    int shift = GREATER(64 - __builtin_clzll(value | 1) - KEPT_BITS, 0);
    return (uint16_t)((uint64_t)shift << KEPT_BITS | value >> shift);
}

static uint64_t middle_of(unsigned bin)
{
    unsigned shift = bin >> KEPT_BITS;
    return ((uint64_t)(bin & ((1U << KEPT_BITS) - 1)) << shift) + ((uint64_t)1 << shift) / 2;
}

void spread_add(Spread *spread, uint64_t value)
{
    ++*(uint64_t *)id_table_obtain(&spread->bins, bin_of(value), sizeof(uint64_t));
    spread->smallest = spread->count++ ? LESSER(spread->smallest, value) : value;
    spread->largest = GREATER(spread->largest, value);
}

uint64_t spread_percentile(const Spread *spread, unsigned percent)
{
    uint64_t wanted = (spread->count * percent + 99) / 100, seen = 0;
    for (uint16_t bin = bin_of(spread->smallest); bin < bin_of(spread->largest); bin++) {
        const uint64_t *count = id_table_find(&spread->bins, bin, sizeof *count);
        seen += count ? *count : 0;
        if (count && seen >= wanted)
            return GREATER(spread->smallest, middle_of(bin));
    }
    return spread->largest;
}

void spread_free(Spread *spread)
{
    id_table_clear(&spread->bins);
}
