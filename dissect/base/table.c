#include "dissect/base/table.h"

#include "dissect/base/hash.h"

/* The address of the slots is the seed: it varies between runs and costs no system call. */
static size_t home_slot(const Table *table, const void *key)
{
    uint64_t hash = hash_bytes(bytes_of(key, table->key_size), (uintptr_t)table->slots);
    return (size_t)hash & (table->slot_count - 1);
}

/* The slot that holds `key`, or the empty one where it belongs. */
static size_t probe(const Table *table, const void *key)
{
    size_t slot = home_slot(table, key);
    while (table->slots[slot] &&
           memcmp(table_at(table, table->slots[slot] - 1), key, table->key_size) != 0)
        slot = (slot + 1) & (table->slot_count - 1);
    return slot;
}

static void rebuild_slots(Table *table)
{
    free(table->slots);
    table->slots = memory_zeroed(table->slot_count, sizeof *table->slots);
    for (size_t i = 0; i < table->count; i++)
        table->slots[probe(table, table_at(table, i))] = (uint32_t)i + 1;
}

static void grow(Table *table)
{
    if (table->slot_count > UINT32_MAX / 2)
        memory_exhausted();
    table->slot_count = table->slot_count ? table->slot_count * 2 : 8;
    table->entries = memory_resize(table->entries, table->slot_count / 2, table->entry_size);
    rebuild_slots(table);
}

void *table_find(const Table *table, const void *key)
{
    uint32_t index = table->count ? table->slots[probe(table, key)] : 0;
    return index ? table_at(table, index - 1) : nullptr;
}

void *table_obtain(Table *table, const void *key, bool *added)
{
    void *entry = table_find(table, key);
    if (added)
        *added = !entry;
    if (entry)
        return entry;
    if (table->count >= table->slot_count / 2)
        grow(table);
    assert(table->entries);
    entry = table_at(table, table->count);
    memset(entry, 0, table->entry_size);
    memcpy(entry, key, table->key_size);
    table->slots[probe(table, key)] = (uint32_t)table->count + 1;
    table->count++;
    return entry;
}

/* Empties a slot and moves later members of its run back, so that probing needs no tombstones. */
static void vacate(Table *table, size_t hole)
{
    size_t mask = table->slot_count - 1;
    for (size_t slot = (hole + 1) & mask; table->slots[slot]; slot = (slot + 1) & mask) {
        size_t home = home_slot(table, table_at(table, table->slots[slot] - 1));
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            table->slots[hole] = table->slots[slot];
            hole = slot;
        }
    }
    table->slots[hole] = 0;
}

void table_remove(Table *table, const void *key)
{
    if (!table_find(table, key))
        return;
    size_t slot = probe(table, key);
    uint32_t index = table->slots[slot];
    vacate(table, slot);
    if (index != table->count) {
        const void *last = table_at(table, table->count - 1);
        table->slots[probe(table, last)] = index;
        memcpy(table_at(table, index - 1), last, table->entry_size);
    }
    table->count--;
}

void table_clear(Table *table)
{
    free(table->entries);
    free(table->slots);
    *table = (Table){.entry_size = table->entry_size, .key_size = table->key_size};
}

void table_sort(Table *table, int (*compare)(const void *, const void *))
{
    if (table->count < 2)
        return;
    qsort(table->entries, table->count, table->entry_size, compare);
    rebuild_slots(table);
}
