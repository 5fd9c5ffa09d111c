/* Records by 16-bit id, in a radix tree.
 *
 * Games scatter their ids, so a flat array would cost a megabyte a connection, and a hash table
 * would cost a mispredicted branch a message. A zeroed IdTable is empty, and a record that was
 * never written is zero. Every call on one table must give the same record size.
 */
#pragma once

#include "dissect/base/memory.h"

enum {
    ID_LEAF_RECORDS = 32,
    ID_BRANCH_LEAVES = 64,
    ID_BRANCH_RECORDS = ID_LEAF_RECORDS * ID_BRANCH_LEAVES,
    ID_COUNT = 65536,
};

typedef struct {
    uint8_t *leaves[ID_BRANCH_LEAVES];
} IdBranch;

typedef struct {
    IdBranch *branches[ID_COUNT / ID_BRANCH_RECORDS];
} IdTable;

/* Returns NULL or a zeroed record for an id that was never written. */
ALWAYS_INLINE void *id_table_find(const IdTable *table, uint16_t id, size_t record_size)
{
    const IdBranch *branch = table->branches[id / ID_BRANCH_RECORDS];
    uint8_t *leaf = branch ? branch->leaves[id / ID_LEAF_RECORDS % ID_BRANCH_LEAVES] : NULL;
    return leaf ? leaf + id % ID_LEAF_RECORDS * record_size : NULL;
}

void *id_table_add(IdTable *table, uint16_t id, size_t record_size)
    __attribute__((returns_nonnull));

ALWAYS_INLINE void *id_table_obtain(IdTable *table, uint16_t id, size_t record_size)
{
    void *record = id_table_find(table, id, record_size);
    return __builtin_expect(record != NULL, 1) ? record : id_table_add(table, id, record_size);
}

/* The first allocated record from `*id` on, or NULL. Leaves `*id` just past it. */
void *id_table_next(const IdTable *table, uint32_t *id, size_t record_size);

IdTable id_table_copy(const IdTable *table, size_t record_size);
void id_table_clear(IdTable *table);
