#include "dissect/base/ranking.h"

static void release(const Ranking *ranking, size_t index)
{
    if (ranking->rules->release)
        ranking->rules->release(ranking_at(ranking, index), ranking->context);
}

static void keep_first(Ranking *ranking, size_t count)
{
    ranking->count = ranking->settled = count;
    ranking->items.size = count * ranking->rules->item_size;
}

bool ranking_admits(Ranking *ranking, const void *item)
{
    if (ranking->settled < ranking->most)
        return true;
    const void *last = ranking_at(ranking, ranking->most - 1);
    bool admitted = ranking->rules->compare(item, last, ranking->context) < 0;
    ranking->cut |= !admitted;
    return admitted;
}

void ranking_add(Ranking *ranking, const void *item)
{
    assert(ranking->most > 0);
    buffer_add(&ranking->items, bytes_of(item, ranking->rules->item_size));
    if (++ranking->count / 2 >= ranking->most)
        ranking_settle(ranking);
}

void ranking_settle(Ranking *ranking)
{
    if (ranking->count == ranking->settled)
        return;
    qsort_r(ranking->items.data, ranking->count, ranking->rules->item_size, ranking->rules->compare,
            ranking->context);
    for (size_t i = ranking->most; i < ranking->count; i++)
        release(ranking, i);
    ranking->cut |= ranking->count > ranking->most;
    keep_first(ranking, LESSER(ranking->count, ranking->most));
}

bool ranking_drop(Ranking *ranking, bool (*drops)(const void *item, const void *argument),
                  const void *argument)
{
    ranking_settle(ranking);
    size_t kept = 0, count = ranking->count;
    for (size_t i = 0; i < count; i++) {
        if (drops(ranking_at(ranking, i), argument))
            release(ranking, i);
        else
            memmove(ranking_at(ranking, kept++), ranking_at(ranking, i), ranking->rules->item_size);
    }
    keep_first(ranking, kept);
    return kept < count;
}

void ranking_free(Ranking *ranking)
{
    for (size_t i = 0; i < ranking->count; i++)
        release(ranking, i);
    buffer_free(&ranking->items);
    ranking->count = ranking->settled = 0;
}
