/* The first N of any number of items, in memory for twice N. */
#pragma once

#include "dissect/base/buffer.h"

typedef struct {
    size_t item_size;
    /* Below 0 if `a` comes first. No two items may be equal. */
    int (*compare)(const void *a, const void *b, void *context);
    /* Frees what an item owns. May be null. */
    void (*release)(void *item, void *context);
} RankingRules;

/* Set the first three, and zero the rest. */
typedef struct {
    const RankingRules *rules;
    void *context;
    size_t most; /* at least 1 */
    Buffer items;
    size_t count, settled;
    bool cut; /* some item was left out */
} Ranking;

/* Whether an item could be among the first. Ask before making a costly one. */
bool ranking_admits(Ranking *ranking, const void *item);

/* Copies the item, and takes over what it owns. */
void ranking_add(Ranking *ranking, const void *item);

/* Puts the items in order and lets go of those past `most`. More may be added afterwards. */
void ranking_settle(Ranking *ranking);

/* Lets go of each item that `drops` picks, after settling. Returns whether there was any. */
bool ranking_drop(Ranking *ranking, bool (*drops)(const void *item, const void *argument),
                  const void *argument);
void ranking_free(Ranking *ranking);

static inline void *ranking_at(const Ranking *ranking, size_t index)
{
    assert(index < ranking->count);
    return ranking->items.data + index * ranking->rules->item_size;
}
