#include "dissect/base/id_table.h"

void *id_table_add(IdTable *table, uint16_t id, size_t record_size)
{
    IdBranch **branch = &table->branches[id / ID_BRANCH_RECORDS];
    if (!*branch)
        *branch = NEW(IdBranch);
    uint8_t **leaf = &(*branch)->leaves[id / ID_LEAF_RECORDS % ID_BRANCH_LEAVES];
    if (!*leaf)
        *leaf = memory_zeroed(ID_LEAF_RECORDS, record_size);
    return *leaf + id % ID_LEAF_RECORDS * record_size;
}

void *id_table_next(const IdTable *table, uint32_t *id, size_t record_size)
{
    while (*id < ID_COUNT) {
        void *record = id_table_find(table, (uint16_t)*id, record_size);
        if (record) {
            (*id)++;
            return record;
        }
        uint32_t step =
            table->branches[*id / ID_BRANCH_RECORDS] ? ID_LEAF_RECORDS : ID_BRANCH_RECORDS;
        *id = (*id / step + 1) * step;
    }
    return NULL;
}

IdTable id_table_copy(const IdTable *table, size_t record_size)
{
    IdTable copy = {0};
    const void *record;
    for (uint32_t id = 0; (record = id_table_next(table, &id, record_size));)
        memcpy(id_table_obtain(&copy, (uint16_t)(id - 1), record_size), record, record_size);
    return copy;
}

void id_table_clear(IdTable *table)
{
    for (size_t b = 0; b < COUNT_OF(table->branches); b++) {
        for (size_t leaf = 0; table->branches[b] && leaf < ID_BRANCH_LEAVES; leaf++)
            free(table->branches[b]->leaves[leaf]);
        free(table->branches[b]);
        table->branches[b] = NULL;
    }
}
