/* A Hytopia packet with block types and chunks, in MessagePack. */
#include "analyzer/encode/map_writer.h"
#include "dissect/protocols/hytopia/framing.h"

enum {
    TICK = 1,
};

/* Objects whose keys are single letters. */
typedef struct {
    const char *keys;
    uint8_t record_id;
    bool defined;
} Shape;

/* With records, the bytes from 0x40 are their ids and no longer integers. */
static void add_pack_integer(MapWriter *writer, int64_t value)
{
    Buffer *out = &writer->layer;
    if (value >= -32 && value < (writer->style.records ? FIRST_RECORD_ID : 0x80)) {
        buffer_add_byte(out, (uint8_t)value);
    } else if (value >= 0 && value <= UINT8_MAX) {
        buffer_add_be(out, 0xcc00 | (uint64_t)value, 2);
    } else {
        unsigned power = 3;
        if (value == (int16_t)value)
            power = 1;
        else if (value == (int32_t)value)
            power = 2;
        buffer_add_byte(out, (uint8_t)(0xd0 + power));
        buffer_add_be(out, (uint64_t)value, 1U << power);
    }
}

static void write_integer(MapWriter *writer, SiteKind kind, const char *name, int64_t value)
{
    value = writer_field(writer, kind, name, value);
    if (writer->style.roomy) {
        buffer_add_byte(&writer->layer, 0xd3);
        buffer_add_be(&writer->layer, (uint64_t)value, 8);
    } else {
        add_pack_integer(writer, value);
    }
}

static void add_array(Buffer *out, uint64_t count)
{
    size_t size = 4;
    if (count < 16)
        size = 0;
    else if (count <= UINT16_MAX)
        size = 2;
    buffer_add_byte(out, size ? (uint8_t)(0xdb + size / 2) : (uint8_t)(0x90 + count));
    buffer_add_be(out, count, size);
}

static void write_array(MapWriter *writer, const char *name, uint64_t count)
{
    add_array(&writer->layer, (uint32_t)writer_field(writer, SITE_COUNT, name, (int64_t)count));
}

static void add_text(Buffer *out, Bytes text)
{
    text = bytes_head(text, UINT8_MAX);
    if (text.size < 32)
        buffer_add_byte(out, (uint8_t)(0xa0 + text.size));
    else
        buffer_add_be(out, 0xd900 | text.size, 2);
    buffer_add(out, text);
}

static void begin_object(MapWriter *writer, Shape *shape)
{
    Buffer *out = &writer->layer;
    size_t count = strlen(shape->keys);
    if (!writer->style.records) {
        buffer_add_byte(out, (uint8_t)(0x80 + count));
        return;
    }
    if (!shape->defined)
        buffer_add(out, LITERAL("\xd4\x72"));
    buffer_add_byte(out, shape->record_id);
    if (!shape->defined)
        add_array(out, count);
    for (size_t i = 0; !shape->defined && i < count; i++)
        add_text(out, bytes_of(shape->keys + i, 1));
    shape->defined = true;
}

static void begin_member(MapWriter *writer, const char *key)
{
    if (!writer->style.records)
        add_text(&writer->layer, bytes_of(key, 1));
}

static void write_types(MapWriter *writer)
{
    Shape shape = {"int", FIRST_RECORD_ID};
    uint64_t count = 0;
    for (unsigned id = 0; id < BLOCK_IDS; id++)
        count += writer_has_type(writer, id);
    write_array(writer, "count of block types", count);
    for (unsigned id = 0; id < BLOCK_IDS; id++) {
        if (!writer_has_type(writer, id))
            continue;
        begin_object(writer, &shape);
        begin_member(writer, "i");
        write_integer(writer, SITE_ID, "block type id", id);
        begin_member(writer, "n");
        add_text(&writer->layer, bytes_of_text(map_block_name(writer->map, (uint8_t)id)));
        begin_member(writer, "t");
        add_text(&writer->layer, bytes_of_text(phrase("blocks/%u.png", id).text));
    }
}

static void write_origin(MapWriter *writer, const Chunk *chunk)
{
    write_array(writer, "length of the origin", 3);
    write_integer(writer, SITE_COORDINATE, "origin x", chunk->key.x);
    write_integer(writer, SITE_COORDINATE, "origin y", chunk->key.y);
    write_integer(writer, SITE_COORDINATE, "origin z", chunk->key.z);
}

static void write_cells(MapWriter *writer, const Chunk *chunk)
{
    unsigned count = writer_cell_count(writer);
    add_array(&writer->layer, count);
    for (unsigned cell = 0; cell < count; cell++)
        add_pack_integer(writer, writer_cell(writer, chunk, cell));
}

static void write_rotations(MapWriter *writer, const Chunk *chunk)
{
    write_array(writer, "length of the rotations", 2 * (uint64_t)chunk_rotated_blocks(chunk));
    for (unsigned cell = 0; cell < CHUNK_CELLS; cell++) {
        Block block = chunk_block(chunk, cell);
        if (block.id == AIR || !block.rotation)
            continue;
        write_integer(writer, SITE_CELL, "rotated cell", cell);
        write_integer(writer, SITE_ROTATION, "rotation", block.rotation);
    }
}

static void write_chunks(MapWriter *writer)
{
    bool reversed = writer->style.reversed_keys;
    Shape plain = {reversed ? "bc" : "cb", FIRST_RECORD_ID + 1};
    Shape rotated = {reversed ? "rbc" : "cbr", FIRST_RECORD_ID + 2};
    write_array(writer, "count of chunks", writer_chunk_count(writer));
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));) {
        Shape *shape = chunk_rotated_blocks(chunk) ? &rotated : &plain;
        begin_object(writer, shape);
        for (const char *key = shape->keys; *key; key++) {
            begin_member(writer, key);
            if (*key == 'c')
                write_origin(writer, chunk);
            else if (*key == 'b')
                write_cells(writer, chunk);
            else
                write_rotations(writer, chunk);
        }
    }
}

static void write_message(MapWriter *writer, int id, MemberWriter *write_payload)
{
    write_array(writer, "length of a message", 3);
    add_pack_integer(writer, id);
    write_payload(writer);
    write_integer(writer, SITE_COUNT, "tick", TICK);
}

void write_wire_packet(MapWriter *writer)
{
    write_array(writer, "count of messages", 2);
    write_message(writer, HYTOPIA_BLOCK_TYPES, write_types);
    write_message(writer, HYTOPIA_CHUNKS, write_chunks);
    writer_end_layer(writer, "MessagePack");
    writer_compress(writer);
}
