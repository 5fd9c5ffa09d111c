/* Fills a map's voxels, with the checks that all Hytopia formats share. A chunk that is returned
 * lasts until the next is. Null means that the map is over a limit, which has been noted. */
#pragma once

#include <inttypes.h>

#include "dissect/codec/json_tree.h"
#include "dissect/map/map.h"

#define POINT_FORMAT "%" PRId64 ",%" PRId64 ",%" PRId64
#define PRINT_POINT(at) (int64_t)(at).x, (int64_t)(at).y, (int64_t)(at).z

/* Coordinates as an input gives them, which may not fit a Position. */
typedef struct {
    int64_t x, y, z;
} Point;

static inline bool point_fits(Point at)
{
    return at.x == (int32_t)at.x && at.y == (int32_t)at.y && at.z == (int32_t)at.z;
}

static inline Position point_position(Point at)
{
    return (Position){(int32_t)at.x, (int32_t)at.y, (int32_t)at.z};
}

static inline bool chunk_holds(const Chunk *chunk, Position at)
{
    return (uint32_t)((at.x ^ chunk->key.x) | (at.y ^ chunk->key.y) | (at.z ^ chunk->key.z)) <
           CHUNK_EDGE;
}

/* The chunk that holds a position. */
Chunk *build_chunk(Map *map, Position at);

/* A chunk that the input names. Also null, with a fault, if `origin` is not that of a chunk. */
Chunk *build_listed_chunk(Map *map, Point origin);

/* Replaces all that a chunk holds with 4096 ids in the order of cells. */
void build_cells(Map *map, Chunk *chunk, const uint8_t *ids);

/* `chunk` may be null, to check the values alone. */
void build_rotation(Map *map, Chunk *chunk, int64_t cell, int64_t rotation);

/* Whether `id` fits a cell. If not, says so of the block at `at`. */
bool check_block_id(Map *map, Point at, int64_t id);
bool check_block_rotation(Map *map, Point at, int64_t rotation);

void build_unusual_block(Map *map, Chunk *chunk, Position at, int64_t id, int64_t rotation);

/* Adds a block that the input lists by itself. `chunk` must hold `at`. */
ALWAYS_INLINE void build_block(Map *map, Chunk *chunk, Position at, int64_t id, int64_t rotation)
{
    uint8_t *slice = chunk->slices[at.y & 15];
    unsigned index = (unsigned)((at.x & 15) | (at.z & 15) << 4);
    if (__builtin_expect(slice && !slice[index] && id > AIR && id < BLOCK_IDS && !rotation, 1))
        slice[index] = (uint8_t)id;
    else
        build_unusual_block(map, chunk, at, id, rotation);
}

/* Takes the names from the `blockTypes` of a JSON document, if it has any. */
void build_names(Map *map, const JsonNode *root);

/* Counts the blocks, and checks their ids against the names. */
void build_finish(Map *map);

/* Sets one cell to whatever it is told, air too. */
void build_edit(Map *map, Position at, Block block);
