/* A world of blocks, in chunks of 16 x 16 x 16. Y is up. */
#pragma once

#include "dissect/base/table.h"

enum {
    CHUNK_EDGE = 16,
    SLICE_CELLS = CHUNK_EDGE * CHUNK_EDGE,
    CHUNK_CELLS = SLICE_CELLS * CHUNK_EDGE,
    BLOCK_IDS = 256,
    BLOCK_ROTATIONS = 24,
    AIR = 0,
};

typedef struct {
    int32_t x, y, z;
} Position;

typedef struct {
    Position key;    /* its origin */
    uint16_t blocks; /* that are not air */
    bool listed;     /* the map names this chunk, and not only blocks in it */
    uint64_t bytes;  /* that it takes in the innermost layer */
    /* By y, each indexed by x + 16z. Null where all is air. */
    uint8_t *slices[CHUNK_EDGE];
    uint8_t *rotations; /* by cell; null where none is rotated */
} Chunk;

typedef struct {
    Table chunks; /* of Chunk, in the order of the input; some may hold no block */
    uint64_t blocks, rotated;
    uint64_t filled_chunks; /* that hold a block */
    Position min, max;      /* of the blocks, if there are any */
    uint64_t histogram[BLOCK_IDS];
    uint64_t slices; /* memory in use, in units of SLICE_CELLS */
} Voxels;

typedef struct {
    uint8_t id, rotation;
} Block;

static inline Position chunk_origin(Position at)
{
    return (Position){at.x & ~15, at.y & ~15, at.z & ~15};
}

/* The index that the formats give a position inside its chunk. */
static inline unsigned cell_of(Position at)
{
    return (unsigned)((at.x & 15) | (at.y & 15) << 4 | (at.z & 15) << 8);
}

static inline Position cell_position(Position origin, unsigned cell)
{
    return (Position){origin.x + (int32_t)(cell & 15), origin.y + (int32_t)(cell >> 4 & 15),
                      origin.z + (int32_t)(cell >> 8)};
}

/* `chunk` may be null, which is all air. */
static inline Block chunk_block(const Chunk *chunk, unsigned cell)
{
    const uint8_t *slice = chunk ? chunk->slices[cell >> 4 & 15] : nullptr;
    if (!slice)
        return (Block){AIR, 0};
    return (Block){slice[(cell & 15) | cell >> 8 << 4],
                   chunk->rotations ? chunk->rotations[cell] : 0};
}

static inline const Chunk *voxels_chunk_at(const Voxels *voxels, size_t index)
{
    return table_at(&voxels->chunks, index);
}

/* Null if there is none with that origin. */
static inline const Chunk *voxels_find(const Voxels *voxels, Position origin)
{
    return table_find(&voxels->chunks, &origin);
}

/* Adds a copy of the chunk, in place of any at its origin. */
void voxels_put_chunk(Voxels *voxels, const Chunk *chunk);

/* Works out the totals, the bounds and each chunk's `blocks` from the cells. */
void voxels_count(Voxels *voxels);

unsigned chunk_distinct_ids(const Chunk *chunk);
unsigned chunk_rotated_blocks(const Chunk *chunk);
void voxels_free(Voxels *voxels);
