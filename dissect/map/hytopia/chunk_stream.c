#include "dissect/map/hytopia/chunk_stream.h"

enum {
    CHUNK_DEPTH = 2,
    MEMBER_DEPTH = 3,
    VALUE_DEPTH = 4,
    ALL_AXES = 7,
};

COLD static void fault_chunk(ChunkStream *stream, const char *what)
{
    map_fault(stream->map, FINDING_MAP_BAD_STRUCTURE, "chunks[%" PRIu64 "] %s", stream->chunks - 1,
              what);
}

ALWAYS_INLINE int64_t cell_of_key(Bytes key)
{
    unsigned cell = 0;
    bool sound = key.size >= 1 && key.size <= 4 && (key.data[0] != '0' || key.size == 1);
    for (size_t i = 0; sound && i < key.size; i++) {
        unsigned digit = key.data[i] - (unsigned)'0';
        sound = digit <= 9;
        cell = cell * 10 + digit;
    }
    return sound && cell < CHUNK_CELLS ? (int64_t)cell : -1;
}

COLD static void note_stray_id(ChunkStream *stream, int64_t cell, int64_t id)
{
    if (stream->chunk.has_stray_id)
        return;
    stream->chunk.has_stray_id = true;
    stream->chunk.stray_cell = cell;
    stream->chunk.stray_id = id;
}

ALWAYS_INLINE void store_cell(ChunkStream *stream, size_t cell, int64_t id)
{
    stream->chunk.cells += !stream->chunk.seen[cell];
    stream->chunk.seen[cell] = true;
    stream->blocks += id != AIR;
    if (id >= 0 && id < BLOCK_IDS)
        stream->chunk.ids[cell] = (uint8_t)id;
    else
        note_stray_id(stream, (int64_t)cell, id);
}

static void add_cell(ChunkStream *stream, const JsonEvent *event)
{
    if (event->type == JSON_KEY)
        stream->chunk.index = cell_of_key(event->text);
    if (event->type == JSON_KEY || event->type == JSON_END)
        return;
    int64_t cell = stream->chunk.keyed ? stream->chunk.index : (int64_t)stream->chunk.cells, id;
    if (!json_event_integer(event, &id)) {
        fault_chunk(stream, "has a cell that is not a whole number");
        id = AIR;
    }
    if (cell >= 0 && cell < CHUNK_CELLS)
        store_cell(stream, (size_t)cell, id);
    else if (stream->chunk.keyed)
        fault_chunk(stream, "has a key in its blocks that is not from \"0\" to \"4095\"");
    else
        stream->chunk.cells++;
}

/* Reads one to four digits without a leading zero. Five bytes must be there. */
ALWAYS_INLINE bool take_number(const uint8_t **at, unsigned *number)
{
    unsigned value = *(*at)++ - (unsigned)'0', digit;
    if (value > 9)
        return false;
    for (int i = 1; value && i < 4 && (digit = **at - (unsigned)'0') <= 9; i++, (*at)++)
        value = value * 10 + digit;
    *number = value;
    return true;
}

ALWAYS_INLINE bool take_mark(const uint8_t **at, uint8_t mark)
{
    return *(*at)++ == mark;
}

size_t chunk_stream_take_cells(ChunkStream *stream, Bytes text)
{
    const size_t longest_cell = sizeof "\"4095\": 9999,";
    const bool keyed = stream->chunk.keyed;
    const uint8_t *taken = text.data, *end = text.data + text.size;
    for (const uint8_t *at = taken;; taken = at) {
        while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
            at++;
        unsigned cell = (unsigned)stream->chunk.cells, id;
        if ((size_t)(end - at) < longest_cell)
            break;
        if (keyed && !(take_mark(&at, '"') && take_number(&at, &cell) && take_mark(&at, '"') &&
                       take_mark(&at, ':')))
            break;
        at += keyed && *at == ' ';
        if (cell >= CHUNK_CELLS || !take_number(&at, &id) || !take_mark(&at, ','))
            break;
        store_cell(stream, cell, id);
    }
    return (size_t)(taken - text.data);
}

static void add_axis(ChunkStream *stream, const JsonEvent *event)
{
    int64_t axis = stream->chunk.index;
    if (event->type == JSON_KEY) {
        int letter = event->text.size == 1 ? event->text.data[0] : 0;
        stream->chunk.index = letter >= 'x' && letter <= 'z' ? letter - 'x' : -1;
    } else if (axis >= 0 && json_event_integer(event, &stream->chunk.origin[axis])) {
        stream->chunk.axes |= 1U << axis;
    }
}

static void add_member(ChunkStream *stream, const JsonEvent *event)
{
    if (event->type == JSON_KEY) {
        stream->chunk.member = bytes_is(event->text, "origin")   ? IN_ORIGIN
                               : bytes_is(event->text, "blocks") ? IN_CELLS
                                                                 : IN_OTHER;
        stream->chunk.index = -1;
        stream->chunk.has_origin |= stream->chunk.member == IN_ORIGIN;
    } else if (stream->chunk.member == IN_CELLS &&
               (event->type == JSON_OBJECT || event->type == JSON_ARRAY)) {
        stream->chunk.has_cells = true;
        stream->chunk.keyed = event->type == JSON_OBJECT;
    }
    stream->is_shaped |= stream->chunk.has_origin && stream->chunk.has_cells;
}

static void end_chunk(ChunkStream *stream, uint64_t offset)
{
    Point origin = {stream->chunk.origin[0], stream->chunk.origin[1], stream->chunk.origin[2]};
    if (stream->chunk.axes != ALL_AXES) {
        fault_chunk(stream, "has no origin with x, y and z in whole numbers");
        return;
    }
    if (stream->chunk.cells != CHUNK_CELLS)
        fault_chunk(stream, phrase("has %" PRIu64 " cells, not 4096", stream->chunk.cells).text);
    Chunk *chunk = build_listed_chunk(stream->map, origin);
    if (!chunk)
        return;
    if (stream->chunk.has_stray_id) {
        Position at = cell_position(chunk->key, (unsigned)stream->chunk.stray_cell);
        check_block_id(stream->map, (Point){at.x, at.y, at.z}, stream->chunk.stray_id);
    }
    chunk->bytes += offset - stream->chunk.offset;
    if (stream->chunk.cells)
        build_cells(stream->map, chunk, stream->chunk.ids);
}

static void begin_chunk(ChunkStream *stream, uint64_t offset)
{
    bool used_cells = stream->chunk.cells > 0;
    memset(&stream->chunk, 0, used_cells ? sizeof stream->chunk : offsetof(ChunkInProgress, ids));
    stream->chunk.offset = offset;
    stream->chunks++;
}

void chunk_stream_add(ChunkStream *stream, const JsonEvent *event, const JsonParser *parser)
{
    if (event->depth == VALUE_DEPTH) {
        if (stream->chunk.member == IN_CELLS && event->type == JSON_NUMBER)
            stream->last_cell_end = json_offset(parser);
        if (stream->chunk.member == IN_CELLS)
            add_cell(stream, event);
        else if (stream->chunk.member == IN_ORIGIN)
            add_axis(stream, event);
    } else if (event->depth == MEMBER_DEPTH) {
        add_member(stream, event);
    } else if (event->depth == CHUNK_DEPTH) {
        if (event->type != JSON_END)
            begin_chunk(stream, json_offset(parser) - 1);
        if (event->type != JSON_OBJECT && event->type != JSON_ARRAY)
            end_chunk(stream, json_offset(parser));
    }
}
