/* The formats of Custom Wars Tactics. */
#include "analyzer/encode/map_writer.h"
#include "analyzer/words/units.h"

static const TileType *type_at(const MapWriter *writer, size_t type)
{
    return table_at(&writer->map->tiles.types, type);
}

static bool is_entry(const MapWriter *writer, size_t type)
{
    return type_at(writer, type)->index >= 0;
}

/* A grid's table is written in the order of its types, whatever indexes they were read with. */
static int64_t index_of(const MapWriter *writer, size_t type)
{
    int64_t index = 0;
    for (size_t i = 0; i < LESSER(type, writer->map->tiles.types.count); i++)
        index += is_entry(writer, i);
    return index;
}

static void write_type_entry(MapWriter *writer, const TileType *type, int64_t index)
{
    const char *code = type->key.code.text;
    Phrase text = type->base.text[0] ? phrase("%d:%s:%s", (int)index, code, type->base.text)
                                     : phrase("%s", code);
    if (writer->style.in_rows)
        json_open(&writer->json, nullptr, '{');
    write_json_text(writer, writer->style.in_rows ? "type" : nullptr, "terrain code", text.text);
    if (writer->style.in_rows)
        json_close(&writer->json, '}');
}

static void write_type_table(MapWriter *writer)
{
    size_t count = writer->map->tiles.types.count;
    json_open(&writer->json, writer->style.in_rows ? "typemap" : "typeMap", '[');
    for (size_t type = 0; type < count; type++)
        if (is_entry(writer, type))
            write_type_entry(writer, type_at(writer, type), index_of(writer, type));
    if (writer->style.repeat_chunk && count)
        write_type_entry(writer, type_at(writer, 0), index_of(writer, count));
    json_close(&writer->json, ']');
}

static void write_size(MapWriter *writer)
{
    bool in_rows = writer->style.in_rows;
    write_json_number(writer, in_rows ? "width" : "mpw", SITE_COUNT, "width",
                      writer->map->tiles.width);
    write_json_number(writer, in_rows ? "height" : "mph", SITE_COUNT, "height",
                      writer->map->tiles.height);
}

static void write_grid(MapWriter *writer)
{
    const Tiles *tiles = &writer->map->tiles;
    bool in_rows = writer->style.in_rows;
    json_open(&writer->json, "map", '[');
    for (size_t line = 0; line < (in_rows ? tiles->height : tiles->width); line++) {
        json_open(&writer->json, nullptr, '[');
        for (size_t i = 0; i < (in_rows ? tiles->width : tiles->height); i++) {
            uint16_t type =
                tiles->grid[in_rows ? line * tiles->width + i : i * tiles->width + line];
            write_json_number(writer, nullptr, SITE_ID, "tile index", index_of(writer, type));
        }
        json_close(&writer->json, ']');
    }
    json_close(&writer->json, ']');
}

static void write_piece(MapWriter *writer, const Piece *piece, bool is_unit)
{
    bool named = writer->style.in_rows;
    const char *code = type_at(writer, piece->type)->key.code.text;
    json_open(&writer->json, nullptr, named ? '{' : '[');
    write_json_number(writer, named ? "id" : nullptr, SITE_ID, is_unit ? "unit id" : "property id",
                      piece->id);
    if (is_unit)
        write_json_text(writer, named ? "type" : nullptr, "unit code", code);
    write_json_number(writer, named ? "x" : nullptr, SITE_COORDINATE,
                      is_unit ? "unit x" : "property x", piece->x);
    write_json_number(writer, named ? "y" : nullptr, SITE_COORDINATE,
                      is_unit ? "unit y" : "property y", piece->y);
    if (!is_unit)
        write_json_text(writer, named ? "type" : nullptr, "property code", code);
    for (size_t i = 0; !named && i < (is_unit ? COUNT_OF(piece->state) : 1); i++)
        json_put_integer(&writer->json, nullptr, piece->state[i]);
    write_json_number(writer, named ? "owner" : nullptr, SITE_CONSTANT, "owner", piece->owner);
    json_close(&writer->json, named ? '}' : ']');
}

static void write_pieces(MapWriter *writer, const char *key, const Pieces *pieces, bool are_units)
{
    json_open(&writer->json, key, '[');
    FOR_EACH (piece, *pieces)
        write_piece(writer, piece, are_units);
    if (writer->style.repeat_block && pieces->count)
        write_piece(writer, pieces->items, are_units);
    json_close(&writer->json, ']');
}

static void write_units(MapWriter *writer)
{
    write_pieces(writer, "units", &writer->map->tiles.units, true);
}

static void write_properties(MapWriter *writer)
{
    write_pieces(writer, writer->style.in_rows ? "props" : "prps", &writer->map->tiles.properties,
                 false);
}

void write_cwt_map(MapWriter *writer)
{
    static MemberWriter *const members[] = {write_size,       write_type_table, write_grid,
                                            write_properties, write_units,      nullptr};
    bool in_rows = writer->style.in_rows;
    if (in_rows) {
        writer->json.indented_depth += writer->style.roomy;
        json_open(&writer->json, nullptr, '{');
    }
    write_json_object(writer, in_rows ? "CWT" : nullptr, members);
    if (in_rows)
        json_close(&writer->json, '}');
    writer_end_layer(writer, "JSON");
}

static void write_line(MapWriter *writer, const TileType *type, int64_t index)
{
    Buffer *out = &writer->layer;
    const char *colon = writer->style.roomy ? " : " : ":";
    add_integer(out, writer_field(writer, SITE_ID, "index", index));
    buffer_add_text(out, colon);
    writer_field(writer, SITE_TEXT, "type", 0);
    buffer_printf(out, "%s%s", type->key.code.text, colon);
    writer_field(writer, SITE_TEXT, "base", 0);
    buffer_printf(out, "%s%s", type->base.text[0] ? type->base.text : type->key.code.text,
                  writer->style.roomy ? "\r\n\r\n" : "\n");
}

void write_cwt_index(MapWriter *writer)
{
    size_t count = writer->map->tiles.types.count;
    for (size_t i = 0; i < count; i++) {
        size_t type = writer->style.reversed_keys ? count - 1 - i : i;
        if (is_entry(writer, type))
            write_line(writer, type_at(writer, type), type_at(writer, type)->index);
    }
    if (writer->style.repeat_chunk && count)
        write_line(writer, type_at(writer, 0), TILE_TABLE_ENTRIES - 1);
    writer_end_layer(writer, "text");
}
