#include "dissect/map/hytopia/builder.h"

#include "dissect/base/limits.h"

Chunk *build_chunk(Map *map, Position at)
{
    Position origin = chunk_origin(at);
    Table *chunks = &map->voxels.chunks;
    if (map->over_limit)
        return nullptr;
    if (chunks->count < LIMIT_MAP_CHUNKS || table_find(chunks, &origin))
        return table_obtain(chunks, &origin, nullptr);
    map_fault(map, FINDING_LIMIT_MAP, "more than %d chunks; the rest is not read",
              LIMIT_MAP_CHUNKS);
    return nullptr;
}

Chunk *build_listed_chunk(Map *map, Point origin)
{
    if (!point_fits(origin) || (origin.x | origin.y | origin.z) & (CHUNK_EDGE - 1)) {
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "the chunk origin " POINT_FORMAT " %s",
                  PRINT_POINT(origin),
                  point_fits(origin) ? "is not a multiple of 16" : "does not fit 32 bits");
        return nullptr;
    }
    Chunk *chunk = build_chunk(map, point_position(origin));
    if (!chunk)
        return nullptr;
    if (chunk->listed)
        map_fault(map, FINDING_MAP_DUPLICATE_CHUNK, "the chunk at " POINT_FORMAT " is listed twice",
                  PRINT_POINT(origin));
    chunk->listed = true;
    return chunk;
}

/* Allocates `*cells` unless it is there. Returns null past the limit. */
static uint8_t *obtain_cells(Map *map, uint8_t **cells, size_t slices)
{
    if (*cells || map->over_limit)
        return *cells;
    if (map->voxels.slices + slices > LIMIT_MAP_SLICES) {
        map_fault(map, FINDING_LIMIT_MAP,
                  "its blocks need more than %d MiB of memory; the rest is not read",
                  LIMIT_MAP_SLICES * SLICE_CELLS / MIB);
        return nullptr;
    }
    map->voxels.slices += slices;
    return *cells = memory_zeroed(slices, SLICE_CELLS);
}

void build_cells(Map *map, Chunk *chunk, const uint8_t *ids)
{
    static const uint8_t air[SLICE_CELLS];
    if (chunk->rotations)
        memset(chunk->rotations, 0, CHUNK_CELLS);
    for (size_t y = 0; y < CHUNK_EDGE; y++) {
        uint8_t slice[SLICE_CELLS];
        for (size_t z = 0; z < CHUNK_EDGE; z++)
            memcpy(slice + z * CHUNK_EDGE, ids + z * SLICE_CELLS + y * CHUNK_EDGE, CHUNK_EDGE);
        if (!chunk->slices[y] && memcmp(slice, air, SLICE_CELLS) == 0)
            continue;
        uint8_t *cells = obtain_cells(map, &chunk->slices[y], 1);
        if (cells)
            memcpy(cells, slice, SLICE_CELLS);
    }
}

bool check_block_id(Map *map, Point at, int64_t id)
{
    if (id >= 0 && id < BLOCK_IDS)
        return true;
    map_fault(map, FINDING_MAP_BLOCK_ID_RANGE,
              "the block at " POINT_FORMAT " has id %" PRId64 ", and ids go from 0 to 255",
              PRINT_POINT(at), id);
    return false;
}

bool check_block_rotation(Map *map, Point at, int64_t rotation)
{
    if (rotation >= 0 && rotation < BLOCK_ROTATIONS)
        return true;
    map_fault(map, FINDING_MAP_BAD_STRUCTURE,
              "the block at " POINT_FORMAT " has rotation %" PRId64 ", and they go from 0 to 23",
              PRINT_POINT(at), rotation);
    return false;
}

static void set_rotation(Map *map, Chunk *chunk, unsigned cell, uint8_t rotation)
{
    uint8_t *cells = rotation ? obtain_cells(map, &chunk->rotations, CHUNK_EDGE) : chunk->rotations;
    if (cells)
        cells[cell] = rotation;
}

void build_rotation(Map *map, Chunk *chunk, int64_t cell, int64_t rotation)
{
    Position origin = chunk ? chunk->key : (Position){};
    if (cell < 0 || cell >= CHUNK_CELLS) {
        map_fault(map, FINDING_MAP_BAD_STRUCTURE,
                  "the chunk at " POINT_FORMAT " rotates cell %" PRId64 ", and has only 4096",
                  PRINT_POINT(origin), cell);
        return;
    }
    Position at = cell_position(origin, (unsigned)cell);
    if (chunk && check_block_rotation(map, (Point){at.x, at.y, at.z}, rotation))
        set_rotation(map, chunk, (unsigned)cell, (uint8_t)rotation);
}

void build_unusual_block(Map *map, Chunk *chunk, Position at, int64_t id, int64_t rotation)
{
    Point point = {at.x, at.y, at.z};
    if (!check_block_id(map, point, id))
        return;
    if (!check_block_rotation(map, point, rotation))
        rotation = 0;
    if (id == AIR)
        map_fault(map, FINDING_MAP_AIR_BLOCK,
                  "the block at " POINT_FORMAT " has id 0, which is air; was it a rotated block?",
                  PRINT_POINT(at));
    if (chunk_block(chunk, cell_of(at)).id != AIR)
        map_fault(map, FINDING_MAP_DUPLICATE_BLOCK,
                  "the position " POINT_FORMAT " is listed twice, and the last one counts",
                  PRINT_POINT(at));
    uint8_t *slice = obtain_cells(map, &chunk->slices[at.y & 15], 1);
    if (!slice)
        return;
    slice[(at.x & 15) | (at.z & 15) << 4] = (uint8_t)id;
    set_rotation(map, chunk, cell_of(at), (uint8_t)rotation);
}

void build_edit(Map *map, Position at, Block block)
{
    Chunk *chunk = build_chunk(map, at);
    uint8_t *slice = chunk ? obtain_cells(map, &chunk->slices[at.y & 15], 1) : nullptr;
    if (!slice)
        return;
    slice[(at.x & 15) | (at.z & 15) << 4] = block.id;
    set_rotation(map, chunk, cell_of(at), block.rotation);
}

static void add_name(Map *map, const JsonNode *type, size_t index)
{
    int64_t id;
    if (!json_integer(json_member(type, "id"), &id))
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "blockTypes[%zu] has no whole number as its id",
                  index);
    else if (id < 0 || id >= BLOCK_IDS)
        map_fault(map, FINDING_MAP_BLOCK_ID_RANGE,
                  "blockTypes[%zu] has id %" PRId64 ", and ids go from 0 to 255", index, id);
    else
        block_names_set(map->names, (uint8_t)id, json_string(json_member(type, "name")));
}

void build_names(Map *map, const JsonNode *root)
{
    const JsonNode *types = json_member(root, "blockTypes");
    if (!types || types->type == JSON_NULL)
        return;
    if (types->type != JSON_ARRAY && types->type != JSON_OBJECT) {
        map_fault(map, FINDING_MAP_BAD_STRUCTURE, "blockTypes is not a list");
        return;
    }
    map->names = block_names_unshare(map->names);
    size_t index = 0;
    for (const JsonNode *type = nullptr; (type = json_next(types, type));)
        add_name(map, type, index++);
}

void build_finish(Map *map)
{
    voxels_count(&map->voxels);
    for (unsigned id = AIR + 1; map->names && id < BLOCK_IDS; id++) {
        uint64_t count = map->voxels.histogram[id];
        if (count && !map->names->names[id])
            map_fault(map, FINDING_MAP_UNDEFINED_BLOCK_TYPE,
                      "id %u is not among the block types, and is used by %" PRIu64 " block%s", id,
                      count, plural(count));
    }
}
