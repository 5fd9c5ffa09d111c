#include "dissect/map/voxels.h"

/* Where in a chunk there are blocks. */
typedef struct {
    uint8_t columns[CHUNK_EDGE]; /* not zero for each x */
    unsigned ys, zs;             /* a bit for each */
} Occupancy;

static unsigned count_row(const uint8_t *row, uint64_t *histogram)
{
    if (memcmp(row, row + 8, 8) == 0 && memcmp(row, row + 1, 8) == 0) {
        histogram[row[0]] += CHUNK_EDGE;
        return row[0] == AIR ? 0 : CHUNK_EDGE;
    }
    unsigned blocks = 0;
    for (unsigned x = 0; x < CHUNK_EDGE; x++) {
        histogram[row[x]]++;
        blocks += row[x] != AIR;
    }
    return blocks;
}

static Occupancy count_chunk(Chunk *chunk, uint64_t *histogram)
{
    Occupancy extent = {};
    unsigned blocks = 0;
    for (unsigned y = 0; y < CHUNK_EDGE; y++) {
        const uint8_t *row = chunk->slices[y];
        for (unsigned z = 0; row && z < CHUNK_EDGE; z++, row += CHUNK_EDGE) {
            unsigned in_row = count_row(row, histogram);
            if (!in_row)
                continue;
            blocks += in_row;
            extent.ys |= 1U << y;
            extent.zs |= 1U << z;
            for (unsigned x = 0; x < CHUNK_EDGE; x++)
                extent.columns[x] |= row[x];
        }
    }
    chunk->blocks = (uint16_t)blocks;
    return extent;
}

static void widen(int32_t *min, int32_t *max, int32_t origin, unsigned bits)
{
    int32_t low = origin + __builtin_ctz(bits), high = origin + (31 - __builtin_clz(bits));
    *min = LESSER(*min, low);
    *max = GREATER(*max, high);
}

static void widen_bounds(Voxels *voxels, Position origin, const Occupancy *extent)
{
    unsigned xs = 0;
    for (unsigned x = 0; x < CHUNK_EDGE; x++)
        xs |= (unsigned)(extent->columns[x] != 0) << x;
    widen(&voxels->min.x, &voxels->max.x, origin.x, xs);
    widen(&voxels->min.y, &voxels->max.y, origin.y, extent->ys);
    widen(&voxels->min.z, &voxels->max.z, origin.z, extent->zs);
}

unsigned chunk_rotated_blocks(const Chunk *chunk)
{
    unsigned rotated = 0;
    for (unsigned cell = 0; chunk->rotations && cell < CHUNK_CELLS; cell++)
        rotated += chunk->rotations[cell] && chunk_block(chunk, cell).id != AIR;
    return rotated;
}

void voxels_count(Voxels *voxels)
{
    *voxels = (Voxels){.chunks = voxels->chunks,
                       .slices = voxels->slices,
                       .min = {INT32_MAX, INT32_MAX, INT32_MAX},
                       .max = {INT32_MIN, INT32_MIN, INT32_MIN}};
    for (size_t i = 0; i < voxels->chunks.count; i++) {
        Chunk *chunk = table_at(&voxels->chunks, i);
        Occupancy extent = count_chunk(chunk, voxels->histogram);
        if (!chunk->blocks)
            continue;
        voxels->blocks += chunk->blocks;
        voxels->filled_chunks++;
        voxels->rotated += chunk_rotated_blocks(chunk);
        widen_bounds(voxels, chunk->key, &extent);
    }
    voxels->histogram[AIR] = 0;
    if (!voxels->blocks)
        voxels->min = voxels->max = (Position){};
}

unsigned chunk_distinct_ids(const Chunk *chunk)
{
    bool seen[BLOCK_IDS] = {};
    for (unsigned y = 0; y < CHUNK_EDGE; y++)
        for (unsigned i = 0; chunk->slices[y] && i < SLICE_CELLS; i++)
            seen[chunk->slices[y][i]] = true;
    unsigned distinct = 0;
    for (unsigned id = AIR + 1; id < BLOCK_IDS; id++)
        distinct += seen[id];
    return distinct;
}

/* Returns a copy of `cells` in place of `old`. Either may be null. */
static uint8_t *replace_cells(Voxels *voxels, uint8_t *old, const uint8_t *cells, size_t slices)
{
    voxels->slices -= old ? slices : 0;
    voxels->slices += cells ? slices : 0;
    free(old);
    return cells ? memory_copy(bytes_of(cells, slices * SLICE_CELLS)) : nullptr;
}

void voxels_put_chunk(Voxels *voxels, const Chunk *chunk)
{
    Chunk *own = table_obtain(&voxels->chunks, &chunk->key, nullptr);
    own->listed = chunk->listed;
    own->bytes = chunk->bytes;
    for (unsigned y = 0; y < CHUNK_EDGE; y++)
        own->slices[y] = replace_cells(voxels, own->slices[y], chunk->slices[y], 1);
    own->rotations = replace_cells(voxels, own->rotations, chunk->rotations, CHUNK_EDGE);
}

void voxels_free(Voxels *voxels)
{
    for (size_t i = 0; i < voxels->chunks.count; i++) {
        Chunk *chunk = table_at(&voxels->chunks, i);
        for (unsigned y = 0; y < CHUNK_EDGE; y++)
            free(chunk->slices[y]);
        free(chunk->rotations);
    }
    table_clear(&voxels->chunks);
}
