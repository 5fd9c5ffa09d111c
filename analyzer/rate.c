#include "analyzer/rate.h"

uint64_t rate_add(Rate *rate, Nanos time, uint64_t bytes)
{
    if (rate->samples.count) /* a packet that waited for a late segment has an earlier stamp */
        time = GREATER(time, LAST(rate->samples).time);
    PUSH(rate->samples, (RateSample){time, bytes});
    rate->bytes += bytes;
    while (time - rate->samples.items[rate->first].time >= SECOND)
        rate->bytes -= rate->samples.items[rate->first++].bytes;
    if (rate->first > rate->samples.count / 2) {
        rate->samples.count -= rate->first;
        memmove(rate->samples.items, rate->samples.items + rate->first,
                rate->samples.count * sizeof(RateSample));
        rate->first = 0;
    }
    return rate->bytes;
}

void rate_free(Rate *rate)
{
    free(rate->samples.items);
    *rate = (Rate){0};
}
