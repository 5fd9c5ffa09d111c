#include "dissect/map/chunk_messages.h"

#include <inttypes.h>

/* Of `numbers`. */
enum {
    X,
    Y,
    Z,
    BLOCKS,
    DISTINCT_IDS,
};

static const MessageType chunk_type = {&chunk_messages, "chunk"};

static Value raw_bytes(const Message *)
{
    return integer_value(CHUNK_CELLS);
}

static Value ratio(const Message *message)
{
    return ratio_value(CHUNK_CELLS, message->size);
}

static Value x(const Message *message)
{
    return integer_value(message->numbers[X]);
}

static Value y(const Message *message)
{
    return integer_value(message->numbers[Y]);
}

static Value z(const Message *message)
{
    return integer_value(message->numbers[Z]);
}

static Value blocks(const Message *message)
{
    return integer_value(message->numbers[BLOCKS]);
}

static Value distinct_ids(const Message *message)
{
    return integer_value(message->numbers[DISTINCT_IDS]);
}

static const MessageColumn columns[] = {
    {"raw_bytes", KIND_SIZE, .get = raw_bytes},
    {"ratio", KIND_RATIO, .get = ratio},
    {"x", KIND_NUMBER, .get = x},
    {"y", KIND_NUMBER, .get = y},
    {"z", KIND_NUMBER, .get = z},
    {"blocks", KIND_COUNT, .get = blocks},
    {"distinct_ids", KIND_COUNT, .get = distinct_ids, .unsummed = true},
};

static void summarize(Buffer *out, const Message *message, Bytes)
{
    const int64_t *numbers = message->numbers;
    buffer_printf(out, "%" PRId64 ",%" PRId64 ",%" PRId64 ": %" PRId64 " blocks, %" PRId64 " ids",
                  numbers[X], numbers[Y], numbers[Z], numbers[BLOCKS], numbers[DISTINCT_IDS]);
}

const MessageSet chunk_messages = {&chunk_type, 1, columns, COUNT_OF(columns), summarize};

void map_visit_chunks(const Map *map, MessageVisitor *visit, void *context)
{
    for (size_t i = 0; i < map->voxels.chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(&map->voxels, i);
        Message message = {.type = &chunk_type,
                           .offset = map->offset,
                           .size = (uint32_t)LESSER(chunk->bytes, UINT32_MAX),
                           .numbers = {chunk->key.x, chunk->key.y, chunk->key.z, chunk->blocks,
                                       chunk_distinct_ids(chunk)}};
        visit(context, &message);
    }
}
