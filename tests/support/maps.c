#include "tests/support/maps.h"

#include "analyzer/gates/map_diff.h"
#include "dissect/map/hytopia/builder.h"

static void release(void *map)
{
    map_release(map);
}

Map *maps_keep(Map *map)
{
    return map ? arena_adopt(map, release) : nullptr;
}

Map *maps_file(Bytes bytes)
{
    return maps_as(bytes, nullptr);
}

Map *maps_traffic(Bytes bytes)
{
    return maps_keep(map_read(bytes, (MapOptions){}));
}

Map *maps_as(Bytes bytes, const MapFormat *format)
{
    return maps_keep(map_read(bytes, (MapOptions){format, .is_file = true}));
}

Map *maps_in_pieces(Bytes bytes, Codec outer, size_t piece_size)
{
    MapReader *reader = map_reader_new((MapOptions){}, outer);
    for (; bytes.size; bytes = bytes_skip(bytes, piece_size)) {
        /* An exact copy, so that AddressSanitizer sees a read past its end. */
        Bytes piece = bytes_head(bytes, piece_size);
        void *copy = memcpy(memory_resize(nullptr, piece.size, 1), piece.data, piece.size);
        map_reader_feed(reader, bytes_of(copy, piece.size));
        free(copy);
    }
    return maps_keep(map_reader_finish(reader));
}

Bytes maps_json(const char *format, ...)
{
    Buffer *text = arena_buffer();
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(text, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < text->size; i++)
        text->data[i] = text->data[i] == '\'' ? '"' : text->data[i];
    return buffer_bytes(text);
}

Bytes maps_encode(const Map *map, const MapFormat *format, MapStyle style)
{
    Buffer *out = arena_buffer();
    encode_map(out, map, format, style);
    return buffer_bytes(out);
}

Bytes maps_compress(Bytes bytes, Codec codec)
{
    Buffer *out = arena_buffer();
    encode_compressed(out, bytes, codec);
    return buffer_bytes(out);
}

Map *maps_world(size_t blocks, bool rotated)
{
    static const uint8_t ids[] = {1, 2, 63, 64, 65, 66, 127, 128, 255};
    Map *map = maps_keep(map_new(&format_hytopia_map));
    map->names = block_names_new();
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        block_names_set(map->names, ids[i], make_text("kind %u", ids[i]));
    for (size_t i = 0; i < blocks; i++) {
        Position at;
        at.x = (int32_t)dice_below(40) - 20;
        at.y = (int32_t)dice_below(20) - 4;
        at.z = (int32_t)dice_below(24) - 1000;
        uint32_t rotation = rotated && i % 3 == 0 ? dice_below(BLOCK_ROTATIONS) : 0;
        build_block(map, build_chunk(map, at), at, ids[dice_below(COUNT_OF(ids))], rotation);
    }
    voxels_count(&map->voxels);
    return map;
}

const char *maps_codes(const Map *map)
{
    if (!map)
        return "no map";
    Buffer *codes = arena_buffer();
    FOR_EACH (fault, map->faults)
        buffer_printf(codes, "%s%s", codes->size ? " " : "", finding_kinds[fault->code].code);
    return buffer_text(codes);
}

const char *maps_summary(const Map *map)
{
    if (!map)
        return "no map";
    Buffer *text = arena_buffer();
    buffer_printf(text, "%s, %" PRIu64 " blocks", map->format->name, map->voxels.blocks);
    FOR_EACH (layer, map->layers)
        buffer_printf(text, ", %s %" PRIu64, layer->name, layer->bytes);
    FOR_EACH (fault, map->faults)
        buffer_printf(text, "; %s x%" PRIu64 ": %s", finding_kinds[fault->code].code, fault->count,
                      fault->text);
    return buffer_text(text);
}

bool maps_says(const Map *map, const char *words)
{
    return strstr(maps_summary(map), words) != nullptr;
}

bool maps_same_content(const Map *a, const Map *b)
{
    MapDiff diff;
    Error error;
    if (!a || !b || !map_diff(a, b, &diff, &error))
        return false;
    bool same = map_diff_total(&diff) == 0;
    map_diff_free(&diff);
    return same;
}
