/* hytopia-mcb1: chunks, each with a list of blocks at their positions in the world. */
#include "dissect/base/cursor.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/map/stage.h"

enum {
    HEADER_BYTES = 8,
    CHUNK_HEADER_BYTES = 16,
    BLOCK_BYTES = 14,
};

typedef struct {
    Map *map;
    Buffer carry;
    bool has_header, failed;
    uint32_t chunks, chunks_begun;
    uint32_t blocks, blocks_left; /* of the present chunk */
    Chunk *chunk;                 /* null if its origin is unusable */
    uint64_t trailing;
} Mcb1;

static bool mcb1_starts(Bytes head, const MapOptions *)
{
    return bytes_start_with(head, LITERAL("MCB1"));
}

static void read_header(Mcb1 *mcb1, Cursor *cursor)
{
    mcb1->failed = !mcb1_starts(cursor_bytes(cursor, 4), nullptr);
    if (mcb1->failed)
        map_fault(mcb1->map, FINDING_MAP_BAD_STRUCTURE, "it does not start with 'MCB1'");
    mcb1->chunks = cursor_u32le(cursor);
    mcb1->has_header = true;
}

ALWAYS_INLINE Position read_position(Cursor *cursor)
{
    int32_t x = (int32_t)cursor_u32le(cursor), y = (int32_t)cursor_u32le(cursor);
    return (Position){x, y, (int32_t)cursor_u32le(cursor)};
}

static void read_chunk_header(Mcb1 *mcb1, Cursor *cursor)
{
    Position in_chunks = read_position(cursor);
    mcb1->blocks = mcb1->blocks_left = cursor_u32le(cursor);
    mcb1->chunks_begun++;
    mcb1->chunk = build_listed_chunk(mcb1->map, (Point){(int64_t)in_chunks.x * CHUNK_EDGE,
                                                        (int64_t)in_chunks.y * CHUNK_EDGE,
                                                        (int64_t)in_chunks.z * CHUNK_EDGE});
    if (mcb1->chunk)
        mcb1->chunk->bytes += CHUNK_HEADER_BYTES;
}

static void read_blocks(Mcb1 *mcb1, Cursor *from)
{
    size_t count = LESSER(mcb1->blocks_left, from->left / BLOCK_BYTES);
    Bytes records = cursor_bytes(from, count * BLOCK_BYTES);
    mcb1->blocks_left -= (uint32_t)count;
    Map *map = mcb1->map;
    Chunk *chunk = mcb1->chunk;
    if (!chunk)
        return;
    chunk->bytes += records.size;
    for (size_t start = 0; start < records.size; start += BLOCK_BYTES) {
        Cursor block = cursor_of(bytes_of(records.data + start, BLOCK_BYTES));
        Position at = read_position(&block);
        if (chunk_holds(chunk, at))
            build_block(map, chunk, at, cursor_u16le(&block), 0);
        else
            map_fault(map, FINDING_MAP_BLOCK_OUTSIDE_CHUNK,
                      "the block at " POINT_FORMAT " is listed in the chunk at " POINT_FORMAT,
                      PRINT_POINT(at), PRINT_POINT(chunk->key));
    }
}

/* Returns false if the next record is not all there. */
static bool read_record(Mcb1 *mcb1, Cursor *cursor)
{
    if (!mcb1->has_header) {
        if (cursor->left < HEADER_BYTES)
            return false;
        read_header(mcb1, cursor);
    } else if (mcb1->blocks_left) {
        if (cursor->left < BLOCK_BYTES)
            return false;
        read_blocks(mcb1, cursor);
    } else if (mcb1->chunks_begun < mcb1->chunks) {
        if (cursor->left < CHUNK_HEADER_BYTES)
            return false;
        read_chunk_header(mcb1, cursor);
    } else {
        mcb1->trailing += cursor_bytes(cursor, cursor->left).size;
    }
    mcb1->failed |= mcb1->map->over_limit;
    return true;
}

static size_t read_records(void *state, Bytes bytes)
{
    Mcb1 *mcb1 = state;
    Cursor cursor = cursor_of(bytes);
    while (cursor.left && !mcb1->failed && read_record(mcb1, &cursor))
        continue;
    return mcb1->failed ? bytes.size : bytes.size - cursor.left;
}

static bool feed(void *state, Bytes piece)
{
    Mcb1 *mcb1 = state;
    buffer_feed_records(&mcb1->carry, piece, read_records, mcb1);
    return !mcb1->failed;
}

static void check_end(const Mcb1 *mcb1)
{
    if (!mcb1->has_header)
        map_fault(mcb1->map, FINDING_MAP_TRUNCATED, "it ends inside its header of 8 bytes");
    else if (mcb1->blocks_left)
        map_fault(mcb1->map, FINDING_MAP_TRUNCATED,
                  "it ends in chunk %u of %u, after %u of that chunk's %u blocks",
                  mcb1->chunks_begun, mcb1->chunks, mcb1->blocks - mcb1->blocks_left, mcb1->blocks);
    else if (mcb1->chunks_begun < mcb1->chunks)
        map_fault(mcb1->map, FINDING_MAP_TRUNCATED, "it ends after %u of its %u chunks",
                  mcb1->chunks_begun, mcb1->chunks);
    fault_trailing_bytes(mcb1->map, mcb1->trailing, "the last chunk");
}

static void finish(void *state, bool whole)
{
    Mcb1 *mcb1 = state;
    if (whole && !mcb1->failed)
        check_end(mcb1);
    buffer_free(&mcb1->carry);
    free(mcb1);
}

static Stage mcb1_stage(Reading *reading)
{
    static const StageType type = {feed, finish};
    Mcb1 *mcb1 = NEW(Mcb1);
    mcb1->map = reading->map;
    reading->map->format = &format_mcb1;
    return stage_new(reading->map, "MCB1", &type, mcb1);
}

const MapFormat format_mcb1 = {"hytopia-mcb1", MAP_VOXELS, mcb1_starts, mcb1_stage};
