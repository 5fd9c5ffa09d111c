/* MCB1 and HYTCHUNK. */
#include "analyzer/encode/map_writer.h"

static void write_block(MapWriter *writer, Position at, Block block, void *)
{
    write_fixed(writer, SITE_COORDINATE, "block x", at.x, 4);
    write_fixed(writer, SITE_COORDINATE, "block y", at.y, 4);
    write_fixed(writer, SITE_COORDINATE, "block z", at.z, 4);
    write_fixed(writer, SITE_ID, "block id", block.id, 2);
}

void write_mcb1(MapWriter *writer)
{
    buffer_add_text(&writer->layer, "MCB1");
    write_fixed(writer, SITE_COUNT, "count of chunks", (int64_t)writer_chunk_count(writer), 4);
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));) {
        write_fixed(writer, SITE_COORDINATE, "chunk x", chunk->key.x / CHUNK_EDGE, 4);
        write_fixed(writer, SITE_COORDINATE, "chunk y", chunk->key.y / CHUNK_EDGE, 4);
        write_fixed(writer, SITE_COORDINATE, "chunk z", chunk->key.z / CHUNK_EDGE, 4);
        write_fixed(writer, SITE_COUNT, "count of blocks",
                    write_blocks_of(writer, chunk, nullptr, nullptr), 4);
        write_blocks_of(writer, chunk, write_block, nullptr);
    }
    writer_end_layer(writer, "MCB1");
}

static void write_rotations(MapWriter *writer, const Chunk *chunk)
{
    write_varint(writer, SITE_COUNT, "count of rotations", chunk_rotated_blocks(chunk));
    for (unsigned cell = 0; chunk->rotations && cell < CHUNK_CELLS; cell++) {
        Block block = chunk_block(chunk, cell);
        if (block.id == AIR || !block.rotation)
            continue;
        write_varint(writer, SITE_CELL, "rotated cell", cell);
        write_fixed(writer, SITE_ROTATION, "rotation", block.rotation, 1);
    }
}

static void write_dense_chunk(MapWriter *writer, const Chunk *chunk)
{
    write_zigzag(writer, SITE_COORDINATE, "origin x", chunk->key.x);
    write_zigzag(writer, SITE_COORDINATE, "origin y", chunk->key.y);
    write_zigzag(writer, SITE_COORDINATE, "origin z", chunk->key.z);
    for (unsigned cell = 0; cell < CHUNK_CELLS; cell++)
        buffer_add_byte(&writer->layer, (uint8_t)writer_cell(writer, chunk, cell));
    if (writer->map->voxels.rotated)
        write_rotations(writer, chunk);
}

void write_hytchunk(MapWriter *writer)
{
    Codec codec = writer->style.codec;
    write_json_object(writer, nullptr,
                      (MemberWriter *[]){write_block_types, write_options, nullptr});
    writer_end_layer(writer, "JSON");
    write_varint(writer, SITE_COUNT, "length of the metadata", (int64_t)writer->inner.size);
    buffer_add(&writer->layer, buffer_bytes(&writer->inner));
    write_varint(writer, SITE_COUNT, "count of chunks", (int64_t)writer_chunk_count(writer));
    const Chunk *chunk;
    for (size_t place = 0; (chunk = writer_next_chunk(writer, &place));)
        write_dense_chunk(writer, chunk);
    writer_end_layer(writer, "chunks");
    writer_compress(writer);
    buffer_add_text(&writer->layer, "HYTCHUNK");
    write_fixed(writer, SITE_CONSTANT, "version", 1, 1);
    write_fixed(writer, SITE_CONSTANT, "codec", codec == CODEC_GZIP ? 2 : codec == CODEC_BROTLI, 1);
    write_fixed(writer, SITE_CONSTANT, "reserved field", 0, 2);
    buffer_add(&writer->layer, buffer_bytes(&writer->inner));
    writer_end_layer(writer, "HYTCHUNK");
}
