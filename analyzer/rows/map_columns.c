/* The rows of `maps`. */
#include "analyzer/encode/json.h"
#include "analyzer/rows/columns.h"
#include "dissect/base/text.h"
#include "dissect/map/map.h"

static JsonWriter open_value(const Row *row, char bracket)
{
    row->scratch->size = 0;
    JsonWriter json = {row->scratch};
    json_open(&json, nullptr, bracket);
    return json;
}

static Value close_value(JsonWriter *json, char bracket)
{
    json_close(json, bracket);
    return bytes_value(buffer_bytes(json->out));
}

static Value of_voxels(const Row *row, uint64_t count)
{
    return map_is_tiles(row->map) ? NO_VALUE : count_value(count);
}

static Value format(const Row *row)
{
    return text_value(row->map->format->name);
}

static Value path(const Row *row)
{
    return text_value(row->map->path);
}

static Value wire_bytes(const Row *row)
{
    return count_value(row->map->wire_bytes);
}

static Value raw_bytes(const Row *row)
{
    return count_value(map_plain_bytes(row->map));
}

static Value ratio(const Row *row)
{
    return ratio_value(map_plain_bytes(row->map), row->map->wire_bytes);
}

static Value blocks(const Row *row)
{
    return of_voxels(row, row->map->voxels.blocks);
}

static Value chunks(const Row *row)
{
    return of_voxels(row, row->map->voxels.filled_chunks);
}

static Value rotated(const Row *row)
{
    return of_voxels(row, row->map->voxels.rotated);
}

static Value bytes_per_block(const Row *row)
{
    return ratio_value(row->map->wire_bytes, row->map->voxels.blocks);
}

static Value valid(const Row *row)
{
    bool has_errors = map_has_errors(row->map);
    return row->map->over_limit && !has_errors ? NO_VALUE : integer_value(!has_errors);
}

static void put_position(JsonWriter *json, const char *key, Position at)
{
    json_open(json, key, '[');
    json_put_integer(json, nullptr, at.x);
    json_put_integer(json, nullptr, at.y);
    json_put_integer(json, nullptr, at.z);
    json_close(json, ']');
}

static Value bounds(const Row *row)
{
    if (!row->map->voxels.blocks)
        return NO_VALUE;
    JsonWriter json = open_value(row, '{');
    put_position(&json, "min", row->map->voxels.min);
    put_position(&json, "max", row->map->voxels.max);
    return close_value(&json, '}');
}

static Value histogram(const Row *row)
{
    if (map_is_tiles(row->map))
        return NO_VALUE;
    JsonWriter json = open_value(row, '{');
    for (unsigned id = 0; id < BLOCK_IDS; id++)
        if (row->map->voxels.histogram[id])
            json_put_count(&json, phrase("%u", id).text, row->map->voxels.histogram[id]);
    return close_value(&json, '}');
}

/* Ids that share a name are added up, and one without a name stands as "#id". */
static Value by_name(const Row *row)
{
    const Map *map = row->map;
    if (!map->names)
        return NO_VALUE;
    uint64_t counts[BLOCK_IDS];
    memcpy(counts, map->voxels.histogram, sizeof counts);
    JsonWriter json = open_value(row, '{');
    for (unsigned id = 0; id < BLOCK_IDS; id++) {
        const char *name = map_block_name(map, (uint8_t)id);
        for (unsigned other = id + 1; counts[id] && *name && other < BLOCK_IDS; other++) {
            if (counts[other] && strcmp(name, map_block_name(map, (uint8_t)other)) == 0) {
                counts[id] += counts[other];
                counts[other] = 0;
            }
        }
        if (counts[id])
            json_put_count(&json, *name ? name : phrase("#%u", id).text, counts[id]);
    }
    return close_value(&json, '}');
}

static Value layers(const Row *row)
{
    JsonWriter json = open_value(row, '[');
    for (size_t i = 0; i < row->map->layers.count; i++) {
        const MapLayer *layer = &row->map->layers.items[i];
        json_open(&json, nullptr, '{');
        json_put_text(&json, "name", layer->name);
        json_put_count(&json, "bytes", layer->bytes);
        if (layer->bytes)
            json_put_ratio(&json, "ratio",
                           (double)map_layer_content(row->map, i) / (double)layer->bytes);
        json_close(&json, '}');
    }
    return close_value(&json, ']');
}

static Value width(const Row *row)
{
    return row->map->tiles.grid ? count_value(row->map->tiles.width) : NO_VALUE;
}

static Value height(const Row *row)
{
    return row->map->tiles.grid ? count_value(row->map->tiles.height) : NO_VALUE;
}

static Value counts_of_kind(const Row *row, TileKind kind)
{
    if (!map_is_tiles(row->map))
        return NO_VALUE;
    JsonWriter json = open_value(row, '{');
    const TileType *type;
    for (size_t i = 0; (type = tiles_type(&row->map->tiles, i)); i++)
        if (type->key.kind == kind && type->count)
            json_put_count(&json, type->key.code.text, type->count);
    return close_value(&json, '}');
}

static Value terrain(const Row *row)
{
    return counts_of_kind(row, TILE_TERRAIN);
}

static Value units(const Row *row)
{
    return counts_of_kind(row, TILE_UNIT);
}

static Value properties(const Row *row)
{
    return counts_of_kind(row, TILE_PROPERTY);
}

/* One code can be unknown as more than one kind, and a key may stand only once. */
static bool has_earlier_fallback(const Tiles *tiles, const TileType *type)
{
    for (uint32_t kind = 0; kind < type->key.kind; kind++) {
        const TileType *other = table_find(&tiles->types, &(TileKey){type->key.code, kind});
        if (other && !other->known)
            return true;
    }
    return false;
}

static Value fallbacks(const Row *row)
{
    const Tiles *tiles = &row->map->tiles;
    if (!map_is_tiles(row->map))
        return NO_VALUE;
    JsonWriter json = open_value(row, '{');
    const TileType *type;
    for (size_t i = 0; (type = tiles_type(tiles, i)); i++)
        if (!type->known && !has_earlier_fallback(tiles, type))
            json_put_text(&json, type->key.code.text,
                          type->drawn.text[0] ? type->drawn.text : nullptr);
    return close_value(&json, '}');
}

static const Column columns[] = {
    {"conn", KIND_NUMBER, column_conn, 4},
    {"time", KIND_TIME, column_time},
    {"frame", KIND_NUMBER, column_frame},
    {"packet", KIND_NUMBER, column_packet},
    {"format", KIND_TEXT, format, 19},
    {"wire_bytes", KIND_SIZE, wire_bytes, 11},
    {"raw_bytes", KIND_SIZE, raw_bytes},
    {"ratio", KIND_RATIO, ratio, 6, .always = true},
    {"valid", KIND_FLAG, valid, 5, .always = true},
    {"blocks", KIND_COUNT, blocks, 9},
    {"chunks", KIND_COUNT, chunks, 6},
    {"rotated", KIND_COUNT, rotated},
    {"bytes_per_block", KIND_RATIO, bytes_per_block},
    {"bounds", KIND_JSON, bounds},
    {"histogram", KIND_JSON, histogram},
    {"by_name", KIND_JSON, by_name},
    {"width", KIND_NUMBER, width},
    {"height", KIND_NUMBER, height},
    {"terrain", KIND_JSON, terrain},
    {"units", KIND_JSON, units},
    {"properties", KIND_JSON, properties},
    {"fallbacks", KIND_JSON, fallbacks},
    {"layers", KIND_JSON, layers},
    {"path", KIND_TEXT, path, 12},
};

const RowType map_rows = {"maps", columns, COUNT_OF(columns)};
