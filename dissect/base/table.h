/* A hash table of fixed-size entries that begin with their key.
 *
 * Keys are compared as bytes, so they must have no padding. Entries keep the order in which they
 * were added until one is removed, and a pointer to one lasts until the next change.
 */
#pragma once

#include "dissect/base/memory.h"

typedef struct {
    size_t entry_size, key_size;
    uint8_t *entries;
    size_t count;
    uint32_t *slots; /* entry index + 1, or 0 for none */
    size_t slot_count;
} Table;

/* An empty table of `Entry`, whose first member is named `key`. */
#define TABLE_OF(Entry) \
    ((Table){.entry_size = sizeof(Entry), .key_size = sizeof(((Entry *)0)->key)})

void *table_find(const Table *table, const void *key);

/* Finds the entry, or adds one that is zero after its key. `added` may be null. */
[[gnu::returns_nonnull]] void *table_obtain(Table *table, const void *key, bool *added);

void table_remove(Table *table, const void *key);

/* Leaves the table empty and usable. */
void table_clear(Table *table);

/* Reorders the entries. Lookups keep working. */
void table_sort(Table *table, int (*compare)(const void *, const void *));

static inline void *table_at(const Table *table, size_t index)
{
    return table->entries + index * table->entry_size;
}

static inline size_t table_index_of(const Table *table, const void *entry)
{
    return (size_t)((const uint8_t *)entry - table->entries) / table->entry_size;
}
