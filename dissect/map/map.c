#include "dissect/map/map.h"

#include "dissect/base/text.h"

enum {
    PACKED_ENTRY_BYTES = 9,
    LONGEST_BLOCK_NAME = 80,
};

const MapFormat *const map_formats[] = {
    &format_hytopia_map, &format_chunks_json, &format_mcb1,      &format_varint, &format_hytchunk,
    &format_wire,        &format_cwt_map,     &format_cwt_index, nullptr,
};

const MapFormat *map_format_by_name(Bytes name)
{
    const MapFormat *const *format = map_formats;
    while (*format && !bytes_is(name, (*format)->name))
        format++;
    return *format;
}

Map *map_new(const MapFormat *format)
{
    Map *map = NEW(Map);
    map->references = 1;
    map->format = format;
    map->voxels.chunks = TABLE_OF(Chunk);
    map->tiles.types = TABLE_OF(TileType);
    return map;
}

Map *map_retain(Map *map)
{
    map->references++;
    return map;
}

void map_release(Map *map)
{
    if (!map || --map->references)
        return;
    FOR_EACH (fault, map->faults)
        free(fault->text);
    free(map->faults.items);
    free(map->layers.items);
    free(map->path);
    voxels_free(&map->voxels);
    block_names_release(map->names);
    tiles_free(&map->tiles);
    free(map);
}

bool map_has_errors(const Map *map)
{
    FOR_EACH (fault, map->faults)
        if (finding_kinds[fault->code].severity == SEVERITY_ERROR)
            return true;
    return false;
}

uint64_t map_plain_bytes(const Map *map)
{
    const Tiles *tiles = &map->tiles;
    if (map_is_tiles(map))
        return (uint64_t)tiles->width * tiles->height +
               (uint64_t)tiles->entries * PACKED_ENTRY_BYTES;
    return map->voxels.filled_chunks * CHUNK_CELLS;
}

const char *map_block_name(const Map *map, uint8_t id)
{
    return map->names && map->names->names[id] ? map->names->names[id] : "";
}

static MapFault *fault_of(Map *map, FindingCode code)
{
    FOR_EACH (fault, map->faults)
        if (fault->code == code)
            return fault;
    map->over_limit |= finding_is_limit(code);
    PUSH(map->faults, (MapFault){.code = code});
    return &LAST(map->faults);
}

void map_fault(Map *map, FindingCode code, const char *format, ...)
{
    MapFault *fault = fault_of(map, code);
    if (fault->count++)
        return;
    Buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    fault->text = memory_copy(buffer_bytes(&text));
    buffer_free(&text);
}

void map_take_blocks(Map *map, Map *from)
{
    Voxels own = map->voxels;
    map->voxels = from->voxels;
    from->voxels = own;
    FOR_EACH (fault, from->faults) {
        map_fault(map, fault->code, "%s", fault->text);
        fault_of(map, fault->code)->count += fault->count - 1;
    }
}

BlockNames *block_names_new()
{
    BlockNames *names = NEW(BlockNames);
    names->references = 1;
    return names;
}

void block_names_release(BlockNames *names)
{
    if (!names || --names->references)
        return;
    for (size_t id = 0; id < BLOCK_IDS; id++)
        free(names->names[id]);
    free(names);
}

BlockNames *block_names_unshare(BlockNames *names)
{
    if (names && names->references == 1)
        return names;
    BlockNames *copy = block_names_new();
    for (size_t id = 0; names && id < BLOCK_IDS; id++)
        if (names->names[id])
            copy->names[id] = memory_copy(bytes_of_text(names->names[id]));
    block_names_release(names);
    return copy;
}

void block_names_set(BlockNames *names, uint8_t id, Bytes name)
{
    Buffer escaped = {};
    text_escape(&escaped, bytes_head(name, LONGEST_BLOCK_NAME));
    free(names->names[id]);
    names->names[id] = memory_copy(buffer_bytes(&escaped));
    buffer_free(&escaped);
}
