#include "dissect/base/id_table.h"

enum {
    FIRST_SLOTS = 4,
    MANY_SLOTS = 1024,
};

static void *insert(IdTable *table, uint16_t id, size_t record_size)
{
    uint32_t slot = id_table_probe(table, id);
    table->keys[slot] = id + 1U;
    table->count++;
    return table->records + slot * record_size;
}

static IdTable copy_with_slots(const IdTable *table, uint32_t slot_count, size_t record_size)
{
    IdTable copy = {.keys = memory_zeroed(slot_count, sizeof *copy.keys),
                    .records = memory_zeroed(slot_count, record_size),
                    .slot_count = slot_count,
                    .shift = 32 - (uint32_t)__builtin_ctz(slot_count)};
    for (uint32_t slot = 0; slot < table->slot_count; slot++)
        if (table->keys[slot])
            memcpy(insert(&copy, (uint16_t)(table->keys[slot] - 1), record_size),
                   table->records + slot * record_size, record_size);
    return copy;
}

/* A small table is kept half empty for speed, and a large one fuller for memory. */
static bool is_crowded(const IdTable *table)
{
    uint32_t quarters = table->slot_count < MANY_SLOTS ? 2 : 3;
    return table->slot_count < ID_COUNT && table->count >= table->slot_count / 4 * quarters;
}

void *id_table_add(IdTable *table, uint16_t id, size_t record_size)
{
    if (is_crowded(table)) {
        IdTable larger =
            copy_with_slots(table, GREATER(2 * table->slot_count, FIRST_SLOTS), record_size);
        IdTable smaller = *table;
        *table = larger;
        id_table_clear(&smaller);
    }
    return insert(table, id, record_size);
}

void *id_table_next(const IdTable *table, uint32_t *slot, size_t record_size)
{
    while (*slot < table->slot_count)
        if (table->keys[(*slot)++])
            return table->records + (*slot - 1) * record_size;
    return nullptr;
}

IdTable id_table_copy(const IdTable *table, size_t record_size)
{
    return table->count ? copy_with_slots(table, table->slot_count, record_size) : (IdTable){};
}

void id_table_clear(IdTable *table)
{
    free(table->keys);
    free(table->records);
    *table = (IdTable){};
}
