#include "analyzer/store/queue.h"

static void grow(Queue *queue, size_t item_size)
{
    size_t old = queue->capacity;
    queue->capacity = old ? old * 2 : 1;
    queue->items = memory_resize(queue->items, queue->capacity, item_size);
    for (uint64_t key = queue->first; key < queue->end; key++)
        if (key & old)
            memcpy(queue_at(queue, key, item_size), queue_at(queue, key - old, item_size),
                   item_size);
}

void *queue_add(Queue *queue, size_t item_size)
{
    if (queue_count(queue) == queue->capacity)
        grow(queue, item_size);
    return memset(queue_at(queue, queue->end++, item_size), 0, item_size);
}

void queue_free(Queue *queue)
{
    free(queue->items);
    *queue = (Queue){};
}

uint64_t queue_search(const Queue *queue, size_t item_size, size_t offset, uint64_t value)
{
    uint64_t low = queue->first, high = queue->end;
    while (low < high) {
        uint64_t middle = low + (high - low) / 2, found;
        memcpy(&found, (uint8_t *)queue_at(queue, middle, item_size) + offset, sizeof found);
        if (found <= value)
            low = middle + 1;
        else
            high = middle;
    }
    return low > queue->first ? low - 1 : NO_KEY;
}
