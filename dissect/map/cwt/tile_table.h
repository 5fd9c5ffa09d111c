/* Fills the type table of a tile map, with the rules that all its formats share. */
#pragma once

#include "dissect/map/map.h"
#include "dissect/map/tile_codes.h"

/* Set the first three members. */
typedef struct {
    Map *map; /* for faults */
    Tiles *tiles;
    const TileCodes *client;
    uint16_t by_index[TILE_TABLE_ENTRIES]; /* the type + 1, or 0 without an entry */
} TileTable;

/* Finds or adds a type. `base` may be null. Returns NO_TILE_TYPE past the limit. */
uint16_t tile_table_type(TileTable *table, TileKind kind, const TileCode *code,
                         const TileCode *base);

/* `where` names the entry in a message. Returns the type, or NO_TILE_TYPE. */
uint16_t tile_table_add(TileTable *table, TileKind kind, const TileEntry *entry, const char *where);

/* NO_TILE_TYPE for an index without an entry. */
static inline uint16_t tile_table_find(const TileTable *table, int64_t index)
{
    return index >= 0 && index < TILE_TABLE_ENTRIES ? (uint16_t)(table->by_index[index] - 1)
                                                    : NO_TILE_TYPE;
}

static inline TileType *tile_table_at(TileTable *table, uint16_t type)
{
    return table_at(&table->tiles->types, type);
}
