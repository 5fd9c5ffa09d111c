#include "tui/print/map_diff_text.h"

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"

enum {
    MOST_CHUNK_ROWS = 10,
    MOST_JSON_CHUNKS = 1000,
};

static const char *const part_keys[PART_COUNT] = {"blocks", "units", "properties", "types"};

static Grid new_changes_grid(const char *title)
{
    static const GridColumn layout[] = {{2, 36}, {1, 12}, {1, 12}, {1, 12}};
    Grid grid = grid_new("lrrr", phrase("%s|added|removed|changed", title).text);
    grid.layout = layout;
    return grid;
}

static void add_changes(Grid *grid, const char *name, Changes changes)
{
    grid_cell(grid, "%s", name);
    grid_count(grid, changes.added);
    grid_count(grid, changes.removed);
    grid_count(grid, changes.changed);
}

static void add_parts_table(Buffer *out, Format format, const MapDiff *diff)
{
    Grid grid = new_changes_grid("what");
    for (size_t part = 0; part < PART_COUNT; part++) {
        bool is_tiles = part == PART_BLOCKS && map_is_tiles(diff->old);
        if (changes_total(diff->parts[part]))
            add_changes(&grid, is_tiles ? "tiles" : part_keys[part], diff->parts[part]);
    }
    grid_finish(&grid, out, format);
}

static void add_chunks_table(Buffer *out, Format format, const MapDiff *diff)
{
    Grid grid = new_changes_grid("in the chunk at");
    size_t shown = LESSER(diff->chunks.count, (size_t)MOST_CHUNK_ROWS);
    for (size_t i = 0; i < shown; i++) {
        Position at = diff->chunks.items[i].origin;
        add_changes(&grid, phrase("%d,%d,%d", at.x, at.y, at.z).text,
                    diff->chunks.items[i].changes);
    }
    Changes others = {};
    for (size_t i = shown; i < diff->chunks.count; i++) {
        others.added += diff->chunks.items[i].changes.added;
        others.removed += diff->chunks.items[i].changes.removed;
        others.changed += diff->chunks.items[i].changes.changed;
    }
    if (shown < diff->chunks.count)
        add_changes(&grid, phrase("%s more", format_count(diff->chunks.count - shown).text).text,
                    others);
    grid_finish(&grid, out, format);
}

static void add_sizes(Buffer *out, const MapDiff *diff)
{
    uint64_t old = diff->old->wire_bytes, new = diff->new->wire_bytes;
    int64_t growth = (int64_t)new - (int64_t)old;
    buffer_printf(out, "%s to %s\n", diff->old->format->name, diff->new->format->name);
    buffer_printf(out, "%s bytes to %s: ", format_count(old).text, format_count(new).text);
    if (growth)
        buffer_printf(out, "%s (%+.1f%%).\n", format_signed(growth).text,
                      100.0 * (double)growth / (double)GREATER(old, 1));
    else
        buffer_add_text(out, "the same size.\n");
}

static void add_verdict(Buffer *out, const MapDiff *diff)
{
    Position min = diff->min, max = diff->max;
    if (!map_diff_total(diff))
        buffer_add_text(out, "The content is the same.\n");
    else if (diff->has_bounds && map_is_tiles(diff->old))
        buffer_printf(out, "The changes lie from %d,%d to %d,%d.\n", min.x, min.y, max.x, max.y);
    else if (diff->has_bounds)
        buffer_printf(out, "The changes lie from %d,%d,%d to %d,%d,%d.\n", min.x, min.y, min.z,
                      max.x, max.y, max.z);
}

static void add_examples(Buffer *out, const MapDiff *diff, const char *indent)
{
    FOR_EACH (example, diff->examples) {
        buffer_add_text(out, indent);
        add_wrapped(out, bytes_of_text(*example), strlen(indent), 80);
        if (out->data[out->size - 1] != '\n')
            buffer_add_byte(out, '\n');
    }
    uint64_t more = map_diff_total(diff) - diff->examples.count;
    if (more)
        buffer_printf(out, "%sand %s more\n", indent, format_count(more).text);
}

void add_map_diff(Buffer *out, Format format, const MapDiff *diff)
{
    if (format == FORMAT_MARKDOWN)
        buffer_add_text(out, "### Map: ");
    add_sizes(out, diff);
    add_verdict(out, diff);
    if (!map_diff_total(diff))
        return;
    add_parts_table(out, format, diff);
    add_chunks_table(out, format, diff);
    buffer_add_byte(out, '\n');
    /* They hold names from the input, so Markdown gets them as code, where nothing is markup. */
    add_examples(out, diff, format == FORMAT_MARKDOWN ? "    " : "  ");
}

static void put_changes(JsonWriter *json, Changes changes)
{
    json_put_count(json, "added", changes.added);
    json_put_count(json, "removed", changes.removed);
    json_put_count(json, "changed", changes.changed);
}

static void put_position(JsonWriter *json, const char *key, Position at, bool flat)
{
    json_open(json, key, '[');
    json_put_integer(json, nullptr, at.x);
    json_put_integer(json, nullptr, at.y);
    if (!flat)
        json_put_integer(json, nullptr, at.z);
    json_close(json, ']');
}

static void put_places(JsonWriter *json, const MapDiff *diff)
{
    if (diff->has_bounds) {
        json_open(json, "bounds", '{');
        put_position(json, "min", diff->min, map_is_tiles(diff->old));
        put_position(json, "max", diff->max, map_is_tiles(diff->old));
        json_close(json, '}');
    }
    if (map_is_tiles(diff->old))
        return;
    json_put_count(json, "chunks_changed", diff->chunks.count);
    json_open(json, "chunks", '[');
    for (size_t i = 0; i < LESSER(diff->chunks.count, (size_t)MOST_JSON_CHUNKS); i++) {
        json_open(json, nullptr, '{');
        put_position(json, "origin", diff->chunks.items[i].origin, false);
        put_changes(json, diff->chunks.items[i].changes);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void put_map_diff_json(JsonWriter *json, const MapDiff *diff)
{
    json_put_text(json, "old_format", diff->old->format->name);
    json_put_text(json, "new_format", diff->new->format->name);
    json_put_count(json, "old_bytes", diff->old->wire_bytes);
    json_put_count(json, "new_bytes", diff->new->wire_bytes);
    json_put_flag(json, "same_content", !map_diff_total(diff));
    for (size_t part = 0; part < (map_is_tiles(diff->old) ? PART_COUNT : 1); part++) {
        json_open(json, part_keys[part], '{');
        put_changes(json, diff->parts[part]);
        json_close(json, '}');
    }
    put_places(json, diff);
    json_open(json, "examples", '[');
    FOR_EACH (example, diff->examples)
        json_put_text(json, nullptr, *example);
    json_close(json, ']');
}
