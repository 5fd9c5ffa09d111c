#include <brotli/encode.h>

#include "analyzer/encode/map_writer.h"
#include "analyzer/words/units.h"
#include "dissect/codec/gzip_writer.h"

enum {
    BROTLI_QUALITY = 5,
    GZIP_LEVEL = 6,
    LONGEST_VARINT = 5,
};

static void add_brotli(Buffer *out, Bytes bytes)
{
    size_t size = BrotliEncoderMaxCompressedSize(bytes.size);
    uint8_t *target = buffer_room(out, size);
    if (!BrotliEncoderCompress(BROTLI_QUALITY, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC,
                               bytes.size, bytes.data, &size, target))
        memory_exhausted();
    out->size += size;
}

void encode_compressed(Buffer *out, Bytes bytes, Codec codec)
{
    if (codec == CODEC_GZIP)
        gzip_add(out, bytes, GZIP_LEVEL);
    else if (codec == CODEC_BROTLI)
        add_brotli(out, bytes);
    else
        buffer_add(out, bytes);
}

void writer_end_layer(MapWriter *writer, const char *name)
{
    const MapTamper *tamper = writer->style.tamper;
    if (tamper)
        tamper->layer(tamper->context, name, &writer->layer);
    buffer_free(&writer->inner);
    writer->inner = writer->layer;
    writer->layer = (Buffer){};
    writer->json = (JsonWriter){&writer->layer, writer->style.roomy ? 2 : 0};
}

void writer_compress(MapWriter *writer)
{
    if (writer->style.codec == CODEC_NONE)
        return;
    encode_compressed(&writer->layer, buffer_bytes(&writer->inner), writer->style.codec);
    writer_end_layer(writer, codec_name(writer->style.codec));
}

static void add_varint(MapWriter *writer, uint64_t value)
{
    for (int size = 1; value >= 0x80 || (writer->style.roomy && size < LONGEST_VARINT); size++) {
        buffer_add_byte(&writer->layer, (uint8_t)(value | 0x80));
        value >>= 7;
    }
    buffer_add_byte(&writer->layer, (uint8_t)value);
}

void write_varint(MapWriter *writer, SiteKind kind, const char *name, int64_t value)
{
    add_varint(writer, (uint64_t)writer_field(writer, kind, name, value));
}

void write_zigzag(MapWriter *writer, SiteKind kind, const char *name, int64_t value)
{
    value = writer_field(writer, kind, name, value);
    add_varint(writer, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void write_fixed(MapWriter *writer, SiteKind kind, const char *name, int64_t value, size_t size)
{
    buffer_add_le(&writer->layer, (uint64_t)writer_field(writer, kind, name, value), size);
}

void write_json_number(MapWriter *writer, const char *key, SiteKind kind, const char *name,
                       int64_t value)
{
    json_put_key(&writer->json, key);
    add_integer(&writer->layer, writer_field(writer, kind, name, value));
}

void write_json_text(MapWriter *writer, const char *key, const char *name, const char *text)
{
    json_put_key(&writer->json, key);
    writer_field(writer, SITE_TEXT, name, 0);
    json_add_string(&writer->layer, bytes_of_text(text));
}

void write_json_object(MapWriter *writer, const char *key, MemberWriter *const *members)
{
    size_t count = 0;
    while (members[count])
        count++;
    json_open(&writer->json, key, '{');
    for (size_t i = 0; i < count; i++)
        members[writer->style.reversed_keys ? count - 1 - i : i](writer);
    json_close(&writer->json, '}');
}

static const Chunk *next_filled(const Voxels *voxels, size_t *place)
{
    while (*place < voxels->chunks.count) {
        const Chunk *chunk = voxels_chunk_at(voxels, (*place)++);
        if (chunk->blocks)
            return chunk;
    }
    return nullptr;
}

const Chunk *writer_next_chunk(const MapWriter *writer, size_t *place)
{
    const Voxels *voxels = &writer->map->voxels;
    const Chunk *chunk = next_filled(voxels, place);
    if (chunk || !writer->style.repeat_chunk || (*place)++ > voxels->chunks.count)
        return chunk;
    return next_filled(voxels, &(size_t){});
}

uint64_t writer_chunk_count(const MapWriter *writer)
{
    uint64_t count = writer->map->voxels.filled_chunks;
    return count + (count && writer->style.repeat_chunk);
}

uint32_t write_blocks_of(MapWriter *writer, const Chunk *chunk, BlockWriter *write, void *context)
{
    uint32_t count = chunk->blocks;
    bool repeats =
        writer->style.repeat_block && chunk == next_filled(&writer->map->voxels, &(size_t){});
    count += repeats;
    for (unsigned cell = 0; write && cell < CHUNK_CELLS; cell++) {
        Block block = chunk_block(chunk, cell);
        if (block.id == AIR)
            continue;
        write(writer, cell_position(chunk->key, cell), block, context);
        if (repeats)
            write(writer, cell_position(chunk->key, cell), block, context);
        repeats = false;
    }
    return count;
}

bool writer_has_type(const MapWriter *writer, unsigned id)
{
    const Map *map = writer->map;
    return map->names ? map->names->names[id] != nullptr : map->voxels.histogram[id] > 0;
}

void write_block_types(MapWriter *writer)
{
    json_open(&writer->json, "blockTypes", '[');
    for (unsigned id = 0; id < BLOCK_IDS; id++) {
        if (!writer_has_type(writer, id))
            continue;
        json_open(&writer->json, nullptr, '{');
        write_json_number(writer, "id", SITE_ID, "block type id", id);
        json_put_text(&writer->json, "name", map_block_name(writer->map, (uint8_t)id));
        json_put_text(&writer->json, "textureUri", phrase("blocks/%u.png", id).text);
        json_close(&writer->json, '}');
    }
    json_close(&writer->json, ']');
}

unsigned writer_cell_count(MapWriter *writer)
{
    int64_t count = writer_field(writer, SITE_COUNT, "number of cells", CHUNK_CELLS);
    return count >= 0 && count <= 2 * CHUNK_CELLS ? (unsigned)count : 2 * CHUNK_CELLS;
}

int64_t writer_cell(MapWriter *writer, const Chunk *chunk, unsigned cell)
{
    uint8_t id = cell < CHUNK_CELLS ? chunk_block(chunk, cell).id : AIR;
    return id == AIR ? AIR : writer_field(writer, SITE_ID, "block id", id);
}

bool map_format_has_codec(const MapFormat *format, Codec codec)
{
    return codec == CODEC_NONE || format->codecs >> codec & 1;
}

MapStyle map_style_of(const Map *map)
{
    MapStyle style = {.keyed_cells = true, .in_rows = map->tiles.in_rows};
    FOR_EACH (layer, map->layers) {
        if (strcmp(layer->name, codec_name(CODEC_BROTLI)) == 0)
            style.codec = CODEC_BROTLI;
        else if (strcmp(layer->name, codec_name(CODEC_GZIP)) == 0)
            style.codec = CODEC_GZIP;
        else if (layer < &LAST(map->layers))
            style.codec = CODEC_NONE; /* what came before was the transport's */
    }
    if (!map_format_has_codec(map->format, style.codec))
        style.codec = CODEC_NONE;
    return style;
}

void encode_map(Buffer *out, const Map *map, const MapFormat *format, MapStyle style)
{
    static const struct {
        const MapFormat *format;
        void (*write)(MapWriter *writer);
    } writers[] = {
        {&format_hytopia_map, write_hytopia_map},
        {&format_chunks_json, write_chunks_json},
        {&format_mcb1, write_mcb1},
        {&format_varint, write_varint_map},
        {&format_hytchunk, write_hytchunk},
        {&format_wire, write_wire_packet},
        {&format_cwt_map, write_cwt_map},
        {&format_cwt_index, write_cwt_index},
    };
    MapWriter writer = {map, style};
    writer.json = (JsonWriter){&writer.layer, style.roomy ? 2 : 0};
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (writers[i].format == format)
            writers[i].write(&writer);
    buffer_add(out, buffer_bytes(&writer.inner));
    buffer_free(&writer.inner);
}
