/* Small records by 16-bit id, for those that every message reads. Games give out ids in runs, so
 * neighbours share a slot of an IdTable, and with it a lookup and their cache lines. Hence a record
 * that was never obtained may be found, zeroed. A zeroed IdGroups is empty. */
#pragma once

#include "dissect/base/id_table.h"

enum {
    ID_GROUP_BYTES = 128, /* every record size must divide it */
};

typedef struct {
    IdTable table;
} IdGroups;

/* Remembers the group of the last lookup. It lasts until the next record is obtained. */
typedef struct {
    const IdGroups *groups;
    size_t group;
    uint8_t *records;
} IdFinger;

ALWAYS_INLINE IdFinger id_finger(const IdGroups *groups)
{
    return (IdFinger){groups, SIZE_MAX, nullptr};
}

/* Null, or a zeroed record, for an id that has none. */
ALWAYS_INLINE void *id_finger_find(IdFinger *finger, uint16_t id, size_t record_size)
{
    size_t members = ID_GROUP_BYTES / record_size, group = id / members;
    if (group != finger->group) {
        uint8_t *records = id_table_find(&finger->groups->table, (uint16_t)group, ID_GROUP_BYTES);
        if (!records)
            return nullptr;
        finger->group = group;
        finger->records = records;
    }
    return (uint8_t *)known_not_null(finger->records) + id % members * record_size;
}

ALWAYS_INLINE void *id_groups_find(const IdGroups *groups, uint16_t id, size_t record_size)
{
    IdFinger finger = id_finger(groups);
    return id_finger_find(&finger, id, record_size);
}

ALWAYS_INLINE void *id_groups_obtain(IdGroups *groups, uint16_t id, size_t record_size)
{
    size_t members = ID_GROUP_BYTES / record_size;
    uint8_t *records = id_table_obtain(&groups->table, (uint16_t)(id / members), ID_GROUP_BYTES);
    return records + id % members * record_size;
}

static inline void id_groups_clear(IdGroups *groups)
{
    id_table_clear(&groups->table);
}
