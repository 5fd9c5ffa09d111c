/* The first map of an input, with the chunks that later packets of its connection add. */
#pragma once

#include "dissect/records/records.h"

/* Zeroed, it is empty. */
typedef struct {
    Map *first, *grown; /* the second is null until there are later chunks */
    uint32_t connection;
    bool has_others; /* maps whose content differs from the first one's */
} World;

void world_add(World *world, const Connection *connection, const Packet *packet, Map *map);
void world_free(World *world);

/* Null if there is none. Call it once nothing more is added. */
Map *world_map(World *world);

/* The blocks in chunks that came after the first packet, and that `other` was not sent at all. */
uint64_t world_late_blocks(const World *world, const Map *other);
