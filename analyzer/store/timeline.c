#include "analyzer/store/timeline.h"

#include <math.h>

static constexpr Nanos FIRST_STEP = 100 * MILLISECOND;

static void merge_steps(Timeline *timeline)
{
    uint64_t *bytes = timeline->bytes.items;
    for (size_t i = 0; i < timeline->bytes.count; i++)
        bytes[i / 2] = bytes[i] + (i % 2 ? bytes[i / 2] : 0);
    timeline->bytes.count = (timeline->bytes.count + 1) / 2;
    timeline->step *= 2;
}

void timeline_add(Timeline *timeline, Nanos time, uint64_t bytes, size_t most_steps)
{
    if (timeline->step <= 0) {
        timeline->start = time;
        timeline->step = FIRST_STEP;
    }
    uint64_t since = time > timeline->start ? (uint64_t)time - (uint64_t)timeline->start : 0;
    since = LESSER(since, INT64_MAX / 4); /* so that the length fits, whatever a file claims */
    size_t index = (size_t)(since / (uint64_t)timeline->step);
    for (; index >= most_steps; index /= 2)
        merge_steps(timeline);
    while (timeline->bytes.count <= index)
        PUSH(timeline->bytes, 0);
    timeline->bytes.items[index] += bytes;
}

double timeline_rates(const Timeline *timeline, double *rates, size_t count)
{
    double steps = (double)timeline->bytes.count / (double)count, highest = 0;
    for (size_t part = 0; part < count; part++) {
        double from = steps * (double)part, to = from + steps, bytes = 0;
        for (size_t i = (size_t)from; (double)i < to && i < timeline->bytes.count; i++)
            bytes += (double)timeline->bytes.items[i] *
                     (fmin(to, (double)i + 1) - fmax(from, (double)i));
        rates[part] = bytes > 0 ? bytes * SECOND / (steps * (double)timeline->step) : 0;
        highest = fmax(highest, rates[part]);
    }
    return highest;
}
