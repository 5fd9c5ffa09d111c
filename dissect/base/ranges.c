#include "dissect/base/ranges.h"

enum {
    MOST_RANGES = 1024,
};

/* The index of the first range that holds the number, ends just before it, or lies beyond it. */
static size_t find(const Ranges *ranges, uint64_t number)
{
    size_t low = 0, high = ranges->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].end < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void join_with_next(Ranges *ranges, size_t at)
{
    Range *range = &ranges->items[at];
    range->end = range[1].end;
    ranges->count--;
    memmove(range + 1, range + 2, (ranges->count - at - 1) * sizeof *range);
}

static void insert(Ranges *ranges, size_t at, uint64_t number)
{
    PUSH(*ranges, (Range){});
    Range *range = &ranges->items[at];
    memmove(range + 1, range, (ranges->count - at - 1) * sizeof *range);
    *range = (Range){number, number + 1};
    if (ranges->count > MOST_RANGES)
        join_with_next(ranges, 0);
}

bool ranges_add(Ranges *ranges, uint64_t number)
{
    assert(number < UINT64_MAX);
    size_t at = find(ranges, number);
    if (at == ranges->count || ranges->items[at].first > number + 1) {
        insert(ranges, at, number);
        return true;
    }
    Range *range = &ranges->items[at];
    if (number < range->first) {
        range->first = number;
        return true;
    }
    if (number < range->end)
        return false;
    range->end++;
    if (at + 1 < ranges->count && range[1].first == range->end)
        join_with_next(ranges, at);
    return true;
}

uint64_t ranges_next_missing(const Ranges *ranges, uint64_t from)
{
    size_t at = find(ranges, from);
    return at < ranges->count && ranges->items[at].first <= from ? ranges->items[at].end : from;
}
