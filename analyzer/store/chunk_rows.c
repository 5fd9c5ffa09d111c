/* The chunks of one voxel map as rows. */
#include "analyzer/store/row_sources.h"
#include "dissect/map/map.h"

#define CHUNK_COLUMN(name, value)       \
    static Value name(const Row *row)   \
    {                                   \
        const Chunk *chunk = row->item; \
        return value;                   \
    }

CHUNK_COLUMN(origin_x, integer_value(chunk->key.x))
CHUNK_COLUMN(origin_y, integer_value(chunk->key.y))
CHUNK_COLUMN(origin_z, integer_value(chunk->key.z))
CHUNK_COLUMN(blocks, count_value(chunk->blocks))
CHUNK_COLUMN(distinct_ids, count_value(chunk_distinct_ids(chunk)))
CHUNK_COLUMN(size, chunk->bytes ? count_value(chunk->bytes) : NO_VALUE)
CHUNK_COLUMN(ratio, ratio_value(CHUNK_CELLS, chunk->bytes))

static const RowType *type()
{
    static const Column columns[] = {
        {"x", KIND_NUMBER, origin_x},
        {"y", KIND_NUMBER, origin_y},
        {"z", KIND_NUMBER, origin_z},
        {"blocks", KIND_COUNT, blocks},
        {"distinct_ids", KIND_COUNT, distinct_ids},
        {"bytes", KIND_SIZE, size},
        {"ratio", KIND_RATIO, ratio},
    };
    static const RowType rows = {"chunks", columns, COUNT_OF(columns)};
    return &rows;
}

static KeyRange range(const RowReader *reader)
{
    return (KeyRange){0, ((const Map *)reader->scope.subject)->voxels.chunks.count};
}

static bool load(RowReader *reader, uint64_t key, Row *row)
{
    row->map = reader->scope.subject;
    row->item = voxels_chunk_at(&row->map->voxels, (size_t)key);
    return true;
}

const RowSource chunk_source = {type, range, nullptr, load};
