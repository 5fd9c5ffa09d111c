#include "analyzer/report/rate.h"

enum {
    MOST_REDATED = 64,
};

/* Cores stamp their frames this far out of order. */
static constexpr Nanos JITTER = 2 * MILLISECOND;

static bool has_stepped(const Rate *rate, const Connection *connection, Stamp stamp)
{
    if (rate->samples.count == 0)
        return false;
    Stamp last = LAST(rate->samples).stamp;
    return connection->clock_steps != rate->clock_steps ||
           (stamp.frame >= last.frame && stamp.time < last.time - JITTER);
}

/* A segment that was captured late, or sent again, was first sent no later than those behind it. */
static void redate(Rate *rate, Stamp stamp)
{
    size_t end = rate->samples.count;
    for (size_t i = end; i > rate->first && end - i < MOST_REDATED &&
                         rate->samples.items[i - 1].stamp.time > stamp.time;
         i--)
        rate->samples.items[i - 1].stamp = stamp;
}

static void drop_older_than_a_second(Rate *rate, Nanos now)
{
    while (now - rate->samples.items[rate->first].stamp.time >= SECOND)
        rate->bytes -= rate->samples.items[rate->first++].bytes;
    if (rate->first > rate->samples.count / 2) {
        rate->samples.count -= rate->first;
        memmove(rate->samples.items, rate->samples.items + rate->first,
                rate->samples.count * sizeof(RateSample));
        rate->first = 0;
    }
}

uint64_t rate_add(Rate *rate, const Connection *connection, const Packet *packet)
{
    if (has_stepped(rate, connection, packet->stamp)) {
        rate->bytes = rate->first = rate->samples.count = 0;
        if (!rate->stepped_at)
            rate->stepped_at = packet->number;
    }
    rate->clock_steps = connection->clock_steps;
    redate(rate, packet->stamp);
    PUSH(rate->samples, (RateSample){packet->stamp, packet->number, packet->bytes.size});
    rate->bytes += packet->bytes.size;
    drop_older_than_a_second(rate, packet->stamp.time);
    return rate->bytes;
}

uint64_t rate_first_packet(const Rate *rate)
{
    return rate->samples.items[rate->first].packet;
}

void rate_free(Rate *rate)
{
    free(rate->samples.items);
    *rate = (Rate){};
}
