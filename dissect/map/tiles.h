/* A grid of terrain with units and properties on it, or a table of type codes alone. */
#pragma once

#include "dissect/base/table.h"

typedef struct TileCodes TileCodes;

typedef enum {
    TILE_TERRAIN,
    TILE_UNIT,
    TILE_PROPERTY,
    TILE_KIND_COUNT,
} TileKind;

enum {
    TILE_TABLE_ENTRIES = 256,
    TILE_CODE_SIZE = 32,
    NO_TILE_TYPE = UINT16_MAX,
    NO_OWNER = -1,
};

/* Visible ASCII, so it is safe to print, padded with zeros. */
typedef struct {
    char text[TILE_CODE_SIZE];
} TileCode;

typedef struct {
    TileCode code;
    uint32_t kind; /* a TileKind */
} TileKey;

typedef struct {
    TileKey key;
    TileCode base;  /* empty where none is given */
    TileCode drawn; /* by the client: the code, its fallback, or empty for nothing */
    bool known;     /* to the client */
    int32_t index;  /* of its table entry, or -1 */
    uint64_t count; /* on the map; in a table alone, 1 */
} TileType;

/* A unit or a property. */
typedef struct {
    int64_t id, owner;
    uint32_t x, y;
    uint16_t type;
    int64_t state[4]; /* hp, ammo, fuel and carrier; or capture points; 0 where not given */
} Piece;

typedef ARRAY(Piece) Pieces;

typedef struct {
    uint32_t width, height;   /* 0 without a grid */
    uint16_t *grid;           /* types, row by row; NO_TILE_TYPE for a tile without an entry */
    Table types;              /* of TileType */
    uint32_t entries;         /* in the map's table */
    Pieces units, properties; /* only those on the grid */
    bool in_rows;             /* the newer layout */
    uint32_t variants;        /* that the file holds; this is the first */
} Tiles;

/* Null for NO_TILE_TYPE. */
static inline const TileType *tiles_type(const Tiles *tiles, size_t type)
{
    return type < tiles->types.count ? table_at(&tiles->types, type) : nullptr;
}

static inline const TileType *tiles_terrain(const Tiles *tiles, uint32_t x, uint32_t y)
{
    return tiles_type(tiles, tiles->grid[(size_t)y * tiles->width + x]);
}

void tiles_free(Tiles *tiles);
