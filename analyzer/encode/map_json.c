/* The three Hytopia formats that are JSON. */
#include <openssl/evp.h>

#include "analyzer/encode/map_writer.h"
#include "analyzer/words/units.h"

enum {
    BASE64_STEP = 3 * 16384,
};

static void write_entry(MapWriter *writer, Position at, Block block, void *)
{
    Buffer *out = &writer->layer;
    json_put_key(&writer->json, nullptr);
    buffer_add_byte(out, '"');
    add_integer(out, writer_field(writer, SITE_COORDINATE, "block x", at.x));
    buffer_add_byte(out, ',');
    add_integer(out, writer_field(writer, SITE_COORDINATE, "block y", at.y));
    buffer_add_byte(out, ',');
    add_integer(out, writer_field(writer, SITE_COORDINATE, "block z", at.z));
    buffer_add_text(out, writer->style.roomy ? "\": " : "\":");
    if (!block.rotation) {
        add_integer(out, writer_field(writer, SITE_ID, "block id", block.id));
        return;
    }
    buffer_add_text(out, "{\"i\":");
    add_integer(out, writer_field(writer, SITE_ID, "rotated block id", block.id));
    buffer_add_text(out, ",\"r\":");
    add_integer(out, writer_field(writer, SITE_ROTATION, "rotation", block.rotation));
    buffer_add_byte(out, '}');
}

static void write_blocks(MapWriter *writer)
{
    json_open(&writer->json, "blocks", '{');
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));)
        write_blocks_of(writer, chunk, write_entry, nullptr);
    json_close(&writer->json, '}');
}

static void write_no_entities(MapWriter *writer)
{
    json_open(&writer->json, "entities", '{');
    json_close(&writer->json, '}');
}

void write_hytopia_map(MapWriter *writer)
{
    write_json_object(
        writer, nullptr,
        (MemberWriter *[]){write_block_types, write_blocks, write_no_entities, nullptr});
    writer_end_layer(writer, "JSON");
}

static void write_point(MapWriter *writer, const char *key, Position at)
{
    json_open(&writer->json, key, '{');
    json_put_integer(&writer->json, "x", at.x);
    json_put_integer(&writer->json, "y", at.y);
    json_put_integer(&writer->json, "z", at.z);
    json_close(&writer->json, '}');
}

static void write_origin(MapWriter *writer, const Chunk *chunk)
{
    json_open(&writer->json, "origin", '{');
    write_json_number(writer, "x", SITE_COORDINATE, "origin x", chunk->key.x);
    write_json_number(writer, "y", SITE_COORDINATE, "origin y", chunk->key.y);
    write_json_number(writer, "z", SITE_COORDINATE, "origin z", chunk->key.z);
    json_close(&writer->json, '}');
}

static void write_cells(MapWriter *writer, const Chunk *chunk)
{
    Buffer *out = &writer->layer;
    bool keyed = writer->style.keyed_cells;
    json_open(&writer->json, "blocks", keyed ? '{' : '[');
    unsigned count = writer_cell_count(writer);
    for (unsigned cell = 0; cell < count; cell++) {
        json_put_key(&writer->json, nullptr);
        if (keyed) {
            buffer_add_byte(out, '"');
            add_integer(out, cell);
            buffer_add_text(out, "\":");
        }
        add_integer(out, writer_cell(writer, chunk, cell));
    }
    json_close(&writer->json, keyed ? '}' : ']');
}

static void write_chunks(MapWriter *writer)
{
    json_open(&writer->json, "chunks", '[');
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));) {
        json_open(&writer->json, nullptr, '{');
        (writer->style.reversed_keys ? write_cells : write_origin)(writer, chunk);
        (writer->style.reversed_keys ? write_origin : write_cells)(writer, chunk);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

static void write_chunk_header(MapWriter *writer)
{
    write_json_number(writer, "version", SITE_CONSTANT, "version", 1);
    write_json_number(writer, "chunkSize", SITE_CONSTANT, "chunkSize", CHUNK_EDGE);
}

static int64_t listed_blocks(MapWriter *writer, bool one_by_one)
{
    int64_t count = 0;
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));)
        count += one_by_one ? write_blocks_of(writer, chunk, nullptr, nullptr) : chunk->blocks;
    return count;
}

static void write_totals(MapWriter *writer)
{
    json_open(&writer->json, "metadata", '{');
    write_json_number(writer, "totalBlocks", SITE_COUNT, "totalBlocks",
                      listed_blocks(writer, false));
    write_json_number(writer, "totalChunks", SITE_COUNT, "totalChunks",
                      (int64_t)writer_chunk_count(writer));
    json_open(&writer->json, "bounds", '{');
    write_point(writer, "min", writer->map->voxels.min);
    write_point(writer, "max", writer->map->voxels.max);
    json_close(&writer->json, '}');
    json_close(&writer->json, '}');
}

void write_chunks_json(MapWriter *writer)
{
    write_json_object(writer, nullptr,
                      (MemberWriter *[]){write_chunk_header, write_chunks, write_totals, nullptr});
    writer_end_layer(writer, "JSON");
    writer_compress(writer);
}

static void write_delta(MapWriter *writer, Position at, Block block, void *context)
{
    Position *last = context;
    write_zigzag(writer, SITE_COORDINATE, "dx", (int64_t)at.x - last->x);
    write_zigzag(writer, SITE_COORDINATE, "dy", (int64_t)at.y - last->y);
    write_zigzag(writer, SITE_COORDINATE, "dz", (int64_t)at.z - last->z);
    write_zigzag(writer, SITE_ID, "block id", block.id);
    if (writer->map->voxels.rotated)
        write_zigzag(writer, SITE_ROTATION, "rotation", block.rotation);
    *last = at;
}

static void add_base64(Buffer *out, Bytes bytes)
{
    for (; bytes.size; bytes = bytes_skip(bytes, BASE64_STEP)) {
        Bytes step = bytes_head(bytes, BASE64_STEP);
        uint8_t *room = buffer_room(out, step.size / 3 * 4 + 5);
        out->size += (size_t)EVP_EncodeBlock(room, step.data, (int)step.size);
    }
}

static void write_envelope(MapWriter *writer)
{
    Envelope envelope = writer->style.envelope;
    Codec codec = writer->style.codec;
    if (envelope == ENVELOPE_WORLDMAP) {
        json_put_text(&writer->json, "format", "hytopia.worldmap.compressed");
        json_put_integer(&writer->json, "codecVersion", 1);
    }
    if (envelope == ENVELOPE_METHOD) {
        write_json_number(writer, "version", SITE_CONSTANT, "version", 2);
        json_put_text(&writer->json, "method", "varint-delta-brotli");
    } else {
        write_json_text(writer, "version", "version", "1.0.0");
    }
    if (envelope != ENVELOPE_METHOD || codec != CODEC_BROTLI)
        write_json_text(writer, "algorithm", "algorithm",
                        codec == CODEC_BROTLI ? "brotli" : codec_name(codec));
}

static void write_data(MapWriter *writer)
{
    json_put_key(&writer->json, "data");
    writer_field(writer, SITE_TEXT, "data", 0);
    json_add_string(&writer->layer, buffer_bytes(&writer->inner));
}

static void write_bounds(MapWriter *writer)
{
    const Voxels *voxels = &writer->map->voxels;
    json_open(&writer->json, "bounds", '{');
    write_json_number(writer, "minX", SITE_COORDINATE, "bounds.minX", voxels->min.x);
    write_json_number(writer, "minY", SITE_COORDINATE, "bounds.minY", voxels->min.y);
    write_json_number(writer, "minZ", SITE_COORDINATE, "bounds.minZ", voxels->min.z);
    json_put_integer(&writer->json, "maxX", voxels->max.x);
    json_put_integer(&writer->json, "maxY", voxels->max.y);
    json_put_integer(&writer->json, "maxZ", voxels->max.z);
    json_close(&writer->json, '}');
}

static void write_block_count(MapWriter *writer)
{
    json_open(&writer->json, "metadata", '{');
    write_json_number(writer, "blockCount", SITE_COUNT, "blockCount", listed_blocks(writer, true));
    json_close(&writer->json, '}');
}

void write_varint_map(MapWriter *writer)
{
    Position last = writer->map->voxels.min;
    write_fixed(writer, SITE_COUNT, "count of blocks", listed_blocks(writer, true), 4);
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));)
        write_blocks_of(writer, chunk, write_delta, &last);
    writer_end_layer(writer, "varints");
    writer_compress(writer);
    add_base64(&writer->layer, buffer_bytes(&writer->inner));
    writer_end_layer(writer, "base64");
    write_json_object(writer, nullptr,
                      (MemberWriter *[]){write_envelope, write_data, write_block_types,
                                         write_bounds, write_no_entities, write_block_count,
                                         write_options, nullptr});
    writer_end_layer(writer, "JSON");
}

void write_options(MapWriter *writer)
{
    json_open(&writer->json, "options", '{');
    json_put_flag(&writer->json, "rotations", writer->map->voxels.rotated > 0);
    json_close(&writer->json, '}');
}
