/* Records by 16-bit id, in memory that grows with the ids in use.
 *
 * Games scatter their ids, so a flat array would cost a megabyte a connection. This is a hash table
 * whose lookup is inlined, because every message makes one. A zeroed IdTable is empty.
 * Every call on one table must give the same record size, and a pointer to a record lasts until the
 * next is added.
 */
#pragma once

#include "dissect/base/memory.h"

enum {
    ID_COUNT = 65536,
};

typedef struct {
    uint32_t *keys;   /* by slot: an id + 1, or 0 for none */
    uint8_t *records; /* by slot */
    uint32_t count, slot_count;
    uint32_t shift; /* from a 32-bit hash to a slot */
} IdTable;

/* Fibonacci hashing, under which a run of ids has no collisions, nor has a table of ID_COUNT. */
ALWAYS_INLINE uint32_t id_table_home(const IdTable *table, uint16_t id)
{
    return id * (40503U << 16) >> table->shift;
}

/* The slot that holds `id`, or the empty one where it belongs. The table must have slots. Each id
 * has a stride of its own, so that no choice of ids makes one long queue. */
ALWAYS_INLINE uint32_t id_table_probe(const IdTable *table, uint16_t id)
{
    uint32_t slot = id_table_home(table, id);
    while (table->keys[slot] != id + 1U && table->keys[slot])
        slot = (slot + 2U * id + 1) & (table->slot_count - 1);
    return slot;
}

/* Null for an id that has no record. */
ALWAYS_INLINE void *id_table_find(const IdTable *table, uint16_t id, size_t record_size)
{
    if (!table->keys)
        return nullptr;
    uint32_t slot = id_table_home(table, id);
    if (__builtin_expect(table->keys[slot] != id + 1U, 0)) {
        slot = id_table_probe(table, id);
        if (!table->keys[slot])
            return nullptr;
    }
    return known_not_null(table->records + slot * record_size);
}

/* Adds a zeroed record for an id that has none. */
[[gnu::returns_nonnull]] void *id_table_add(IdTable *table, uint16_t id, size_t record_size);

ALWAYS_INLINE void *id_table_obtain(IdTable *table, uint16_t id, size_t record_size)
{
    void *record = id_table_find(table, id, record_size);
    return __builtin_expect(record != nullptr, 1) ? record : id_table_add(table, id, record_size);
}

/* Visits the records in no particular order, and then returns null. `*slot` starts at 0. */
void *id_table_next(const IdTable *table, uint32_t *slot, size_t record_size);

IdTable id_table_copy(const IdTable *table, size_t record_size);
void id_table_clear(IdTable *table);
