/* A Hytopia packet with block types and chunks, in MessagePack. */
#include "analyzer/encode/map_writer.h"
#include "analyzer/encode/pack.h"
#include "dissect/protocols/hytopia/framing.h"

enum {
    TICK = 1,
};

static void add_pack_integer(MapWriter *writer, int64_t value)
{
    pack_add_integer(&writer->layer, value, writer->style.records);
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

static void write_array(MapWriter *writer, const char *name, uint64_t count)
{
    pack_add_array(&writer->layer,
                   (uint32_t)writer_field(writer, SITE_COUNT, name, (int64_t)count));
}

static void begin_object(MapWriter *writer, PackShape *shape)
{
    if (writer->style.records)
        pack_add_record(&writer->layer, shape);
    else
        pack_add_map(&writer->layer, (uint16_t)pack_shape_size(shape));
}

static void begin_member(MapWriter *writer, const char *key)
{
    if (!writer->style.records)
        pack_add_text(&writer->layer, bytes_of(key, 1));
}

static void write_types(MapWriter *writer)
{
    PackShape shape = {"i n t", FIRST_RECORD_ID};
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
        pack_add_text(&writer->layer, bytes_of_text(map_block_name(writer->map, (uint8_t)id)));
        begin_member(writer, "t");
        pack_add_text(&writer->layer, bytes_of_text(phrase("blocks/%u.png", id).text));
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
    pack_add_array(&writer->layer, count);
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
    PackShape plain = {reversed ? "b c" : "c b", FIRST_RECORD_ID + 1};
    PackShape rotated = {reversed ? "r b c" : "c b r", FIRST_RECORD_ID + 2};
    write_array(writer, "count of chunks", writer_chunk_count(writer));
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));) {
        PackShape *shape = chunk_rotated_blocks(chunk) ? &rotated : &plain;
        begin_object(writer, shape);
        for (Bytes keys = bytes_of_text(shape->keys); keys.size;) {
            const char *key = (const char *)bytes_split(&keys, ' ').data;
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
