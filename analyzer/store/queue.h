/* Items that are added at the end and dropped from the front. Each keeps its key, which counts up
 * from the first. A pointer to one lasts until the next is added. */
#pragma once

#include "dissect/base/memory.h"

constexpr uint64_t NO_KEY = UINT64_MAX;

typedef struct {
    uint8_t *items;
    uint64_t first, end;
    size_t capacity; /* a power of two */
} Queue;

/* Every call on one queue must give the same item size. The new item is zeroed. */
[[gnu::returns_nonnull]] void *queue_add(Queue *queue, size_t item_size);
void queue_free(Queue *queue);

/* The last key whose item has at most `value` in the uint64_t at `offset`, which must not fall from
 * one item to the next. NO_KEY if there is none. */
uint64_t queue_search(const Queue *queue, size_t item_size, size_t offset, uint64_t value);

static inline void *queue_at(const Queue *queue, uint64_t key, size_t item_size)
{
    return queue->items + (key & (queue->capacity - 1)) * item_size;
}

static inline bool queue_has(const Queue *queue, uint64_t key)
{
    return key >= queue->first && key < queue->end;
}

static inline uint64_t queue_count(const Queue *queue)
{
    return queue->end - queue->first;
}
