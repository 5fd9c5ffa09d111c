#include "tui/print/map_diff_text.h"

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"

enum {
    MOST_CHUNK_ROWS = 10,
    MOST_JSON_CHUNKS = 1000,
};

static const char *const part_keys[PART_COUNT] = {"blocks", "units", "properties", "types"};

/* The lines of a table, in text and in Markdown. */
typedef struct {
    const char *start, *between, *end, *rule;
} TableStyle;

static void add_row(Buffer *out, const TableStyle *style, const char *name,
                    const char *const cells[3])
{
    buffer_printf(out, "%s%-36s", style->start, name);
    for (size_t i = 0; i < 3; i++)
        buffer_printf(out, "%s%12s", style->between, cells[i]);
    buffer_add_text(out, style->end);
}

static void add_heading(Buffer *out, const TableStyle *style, const char *name)
{
    buffer_add_byte(out, '\n');
    add_row(out, style, name, (const char *[]){"added", "removed", "changed"});
    buffer_add_text(out, style->rule);
}

static void add_changes(Buffer *out, const TableStyle *style, const char *name, Changes changes)
{
    add_row(out, style, name,
            (const char *[]){format_count(changes.added).text, format_count(changes.removed).text,
                             format_count(changes.changed).text});
}

static void add_tables(Buffer *out, const MapDiff *diff, const TableStyle *style)
{
    add_heading(out, style, "what");
    for (size_t part = 0; part < PART_COUNT; part++)
        if (changes_total(diff->parts[part]))
            add_changes(out, style,
                        part == PART_BLOCKS && map_is_tiles(diff->old) ? "tiles" : part_keys[part],
                        diff->parts[part]);
    if (diff->chunks.count)
        add_heading(out, style, "in the chunk at");
    Changes others = {0};
    for (size_t i = 0; i < diff->chunks.count; i++) {
        const ChunkChanges *chunk = &diff->chunks.items[i];
        if (i < MOST_CHUNK_ROWS) {
            add_changes(out, style,
                        phrase("%d,%d,%d", chunk->origin.x, chunk->origin.y, chunk->origin.z).text,
                        chunk->changes);
            continue;
        }
        others.added += chunk->changes.added;
        others.removed += chunk->changes.removed;
        others.changed += chunk->changes.changed;
    }
    if (diff->chunks.count > MOST_CHUNK_ROWS)
        add_changes(out, style,
                    phrase("%s more", format_count(diff->chunks.count - MOST_CHUNK_ROWS).text).text,
                    others);
}

static void add_sizes(Buffer *out, const MapDiff *diff)
{
    uint64_t old = diff->old->wire_bytes, new = diff->new->wire_bytes;
    int64_t growth = (int64_t) new - (int64_t)old;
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

static void add_diff(Buffer *out, const MapDiff *diff, const TableStyle *style, const char *indent)
{
    add_sizes(out, diff);
    add_verdict(out, diff);
    if (!map_diff_total(diff))
        return;
    add_tables(out, diff, style);
    buffer_add_byte(out, '\n');
    add_examples(out, diff, indent);
}

void add_map_diff_text(Buffer *out, const MapDiff *diff)
{
    add_diff(out, diff, &(TableStyle){"  ", " ", "\n", ""}, "  ");
}

/* The examples hold names from the input, so they are indented as code, where nothing is markup. */
void add_map_diff_markdown(Buffer *out, const MapDiff *diff)
{
    buffer_add_text(out, "### Map: ");
    add_diff(out, diff, &(TableStyle){"| ", " | ", " |\n", "| --- | --: | --: | --: |\n"}, "    ");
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
    json_put_integer(json, NULL, at.x);
    json_put_integer(json, NULL, at.y);
    if (!flat)
        json_put_integer(json, NULL, at.z);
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
        json_open(json, NULL, '{');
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
        json_put_text(json, NULL, *example);
    json_close(json, ']');
}
