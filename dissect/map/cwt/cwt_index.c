/* cwt-index: a table of type codes as text, one INDEX:TYPE:BASE a line. */
#include "dissect/base/limits.h"
#include "dissect/map/cwt/tile_table.h"
#include "dissect/map/stage.h"

enum {
    /* A file may have a few bad lines before the entry by which it is recognised. */
    LINES_SEARCHED = 4,
    LONGEST_LINE = 256,
};

static bool game_knows(TileKind kind, const TileEntry *entry)
{
    return tile_codes_know(nullptr, kind, &entry->code) ||
           tile_codes_know(nullptr, kind, &entry->base);
}

static bool starts_with_letter(const TileCode *code)
{
    return code->text[0] >= 'A' && code->text[0] <= 'Z';
}

static bool cwt_index_starts(Bytes head, const MapOptions *options)
{
    head = text_trim(text_skip_bom(head));
    for (int lines = options->is_file ? LINES_SEARCHED : 1; lines > 0 && head.size; lines--) {
        Bytes near = bytes_head(head, LONGEST_LINE), rest = near;
        TileEntry entry;
        if (tile_entry_parse(tile_text_line(&rest), &entry))
            return starts_with_letter(&entry.code) && starts_with_letter(&entry.base);
        head = text_trim(bytes_skip(head, near.size - rest.size));
    }
    return false;
}

static bool names_kind(Bytes text, TileKind kind)
{
    TileEntry entry;
    while (text.size)
        if (tile_entry_parse(tile_text_line(&text), &entry) && game_knows(kind, &entry))
            return true;
    return false;
}

static void read_lines(TileTable *table, Bytes text, TileKind kind, bool whole)
{
    for (size_t number = 1; text.size; number++) {
        Bytes line = tile_text_line(&text);
        TileEntry entry;
        if (!line.size || (!whole && !text.size))
            continue;
        if (!tile_entry_parse(line, &entry)) {
            map_fault(table->map, FINDING_MAP_BAD_STRUCTURE, "line %zu is %s, not INDEX:TYPE:BASE",
                      number, text_quote(line).text);
            continue;
        }
        uint16_t type = tile_table_add(table, kind, &entry, phrase("line %zu", number).text);
        if (type != NO_TILE_TYPE)
            tile_table_at(table, type)->count = 1;
    }
}

static void read_map(Reading *reading, Bytes text, bool whole)
{
    text = text_skip_bom(text);
    bool units = names_kind(text, TILE_UNIT), terrain = names_kind(text, TILE_TERRAIN),
         properties = names_kind(text, TILE_PROPERTY);
    TileKind kind = TILE_TERRAIN;
    if (units)
        kind = TILE_UNIT;
    else if (properties && !terrain)
        kind = TILE_PROPERTY;
    Map *map = reading->map;
    read_lines(&(TileTable){map, &map->tiles, reading->options.tile_codes}, text, kind, whole);
    bool is_of_game = units || terrain || properties;
    if (reading->options.is_file || (is_of_game && reading_allows_guess(reading)))
        map->format = &format_cwt_index;
}

static Stage cwt_index_stage(Reading *reading)
{
    return gather_stage(reading, "text", LIMIT_INDEX_BYTES, read_map);
}

const MapFormat format_cwt_index = {"cwt-index", MAP_TILE_TABLE, cwt_index_starts, cwt_index_stage};
