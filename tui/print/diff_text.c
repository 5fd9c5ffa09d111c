#include "tui/print/diff_text.h"

#include <inttypes.h>

#include "analyzer/words/units.h"
#include "tui/print/grid.h"

enum {
    SCREEN_ITEMS = 12,
};

static void add_growth_cells(Grid *grid, uint64_t old_bytes, int64_t growth)
{
    grid_cell(grid, "%s", format_signed(growth).text);
    grid_cell(grid, "%s", growth_in_percent(old_bytes, growth).text);
}

static void add_item_cells(Grid *grid, const DiffItem *item)
{
    Buffer text = {};
    add_growth_cells(grid, item->old_bytes, diff_item_growth(item));
    diff_item_name(&text, item);
    grid_bytes(grid, buffer_bytes(&text));
    text.size = 0;
    diff_item_reason(&text, item);
    grid_bytes(grid, buffer_bytes(&text));
    buffer_free(&text);
}

static void add_items_table(Buffer *out, Format format, const EndpointDiff *diff, size_t top)
{
    Grid grid = grid_new("rrff", "BYTES|PERCENT|WHAT|WHY");
    int64_t total = (int64_t)diff->new_bytes - (int64_t)diff->old_bytes, rest = total;
    size_t shown = LESSER(diff->items.count, top ? top : SCREEN_ITEMS),
           more = diff->items.count - shown;
    for (const DiffItem *item = diff->items.items; item < diff->items.items + shown; item++) {
        rest -= diff_item_growth(item);
        add_item_cells(&grid, item);
    }
    if (more || rest) {
        add_growth_cells(&grid, 0, rest);
        grid_cell(&grid, "others");
        grid_cell(&grid, "%s",
                  more ? phrase("%s more change%s", format_count(more).text, plural(more)).text
                       : "compression and framing");
    }
    add_growth_cells(&grid, diff->old_bytes, total);
    grid_cell(&grid, "total");
    grid_bytes(&grid, NO_BYTES);
    grid_finish(&grid, out, format);
}

static void add_fields_table(Buffer *out, Format format, const EndpointDiff *diff, size_t top)
{
    bool is_inflated = diff->new->connection->compression & COMPRESSED_BY_GZIP;
    Grid grid =
        grid_new("rrff", is_inflated ? "INFLATED|PERCENT|FIELD|WHY" : "BYTES|PERCENT|FIELD|WHY");
    size_t shown = LESSER(diff->fields.count, top ? top : SCREEN_ITEMS),
           more = diff->fields.count - shown;
    int64_t rest = 0;
    for (size_t i = 0; i < diff->fields.count; i++) {
        if (i < shown)
            add_item_cells(&grid, &diff->fields.items[i]);
        else
            rest += diff_item_growth(&diff->fields.items[i]);
    }
    if (more) {
        add_growth_cells(&grid, 0, rest);
        grid_cell(&grid, "others");
        grid_cell(&grid, "%s more field%s", format_count(more).text, plural(more));
    }
    grid_finish(&grid, out, format);
}

static Phrase side_in_words(const Endpoint *endpoint, uint64_t bytes)
{
    if (!endpoint || !endpoint->connection)
        return phrase("%s", endpoint ? "no whole init" : "absent");
    if (endpoint->smallest == endpoint->largest)
        return phrase("%s bytes", format_count(bytes).text);
    return phrase("%s bytes (%s to %s over %s connections)", format_count(bytes).text,
                  format_count(endpoint->smallest).text, format_count(endpoint->largest).text,
                  format_count(endpoint->complete).text);
}

static bool pairs_other_endpoints(const EndpointDiff *diff)
{
    const Endpoint *old = diff->old, *new = diff->new;
    if (!old || !new || !old->path || !new->path)
        return false;
    return strcmp(old->path, new->path) != 0 || old->sprites_off != new->sprites_off;
}

void add_endpoint_diff(Buffer *out, Format format, const EndpointDiff *diff, size_t top)
{
    Buffer name = {}, old_name = {};
    if (pairs_other_endpoints(diff))
        add_sentence(out, format, false,
                     "%s against %s: they differ, but each side has only one endpoint",
                     endpoint_name(diff->old, &old_name), endpoint_name(diff->new, &name));
    else
        add_sentence(out, format, false, "%s",
                     endpoint_name(diff->new ? diff->new : diff->old, &name));
    buffer_free(&name);
    buffer_free(&old_name);
    add_sentence(out, format, true, "old: %s", side_in_words(diff->old, diff->old_bytes).text);
    add_sentence(out, format, true, "new: %s", side_in_words(diff->new, diff->new_bytes).text);
    if (!diff->compared || !diff->new)
        return;
    if (diff->new->protocol->has_sprites && diff->added + diff->removed + diff->pixels_changed)
        add_sentence(out, format, true, "sprite ids: %s added, %s removed, %s with other pixels",
                     format_count(diff->added).text, format_count(diff->removed).text,
                     format_count(diff->pixels_changed).text);
    else if (diff->new->protocol->has_sprites)
        add_sentence(out, format, true, "the same sprite ids, with the same pixels");
    FOR_EACH (sentence, diff->layer_changes)
        add_sentence(out, format, true, "%s", *sentence);
    if (diff->items.count || diff->old_bytes != diff->new_bytes)
        add_items_table(out, format, diff, top);
    add_fields_table(out, format, diff, top);
}

static void put_item(JsonWriter *json, const DiffItem *item)
{
    const Sprite *sprite = item->new ? item->new : item->old;
    json_open(json, nullptr, '{');
    if (sprite) {
        json_put_count(json, "id", sprite->definition.id);
        json_put_bytes(json, "label", sprite->definition.label);
    } else if (item->field) {
        json_put_bytes(json, "field", bytes_head(bytes_of_text(item->field), item->path_size));
    } else {
        json_put_text(json, "type", item->type->name);
    }
    if (item->old && item->changes & CHANGE_MOVED)
        json_put_count(json, "old_id", item->old->definition.id);
    if (item->old && item->changes & CHANGE_RELABELLED)
        json_put_bytes(json, "old_label", item->old->definition.label);
    json_put_count(json, "old_bytes", item->old_bytes);
    json_put_count(json, "new_bytes", item->new_bytes);
    json_open(json, "changes", '[');
    for (Change change = CHANGE_ADDED; change <= CHANGE_REPEATED; change <<= 1)
        if (item->changes & change)
            json_put_text(json, nullptr, change_name(change));
    json_close(json, ']');
    if (item->ignored)
        json_put_flag(json, "ignored", true);
    json_close(json, '}');
}

static void put_side(JsonWriter *json, const char *bytes_key, const char *range_key,
                     const Endpoint *endpoint)
{
    if (!endpoint || !endpoint->connection) {
        json_put_text(json, bytes_key, nullptr);
        return;
    }
    json_put_count(json, bytes_key, endpoint->connection->init.bytes);
    json_put_key(json, range_key);
    buffer_printf(json->out, "[%" PRIu64 ", %" PRIu64 "]", endpoint->smallest, endpoint->largest);
}

void put_endpoint_diff(JsonWriter *json, const EndpointDiff *diff)
{
    const Endpoint *named = diff->new && (diff->new->path || !diff->old) ? diff->new : diff->old;
    json_open(json, nullptr, '{');
    json_put_text(json, "path", named->path);
    json_put_flag(json, "sprites_off", named->sprites_off);
    if (pairs_other_endpoints(diff)) {
        json_put_text(json, "old_path", diff->old->path);
        json_put_flag(json, "old_sprites_off", diff->old->sprites_off);
    }
    json_put_flag(json, "compared", diff->compared);
    put_side(json, "old_bytes", "old_range", diff->old);
    put_side(json, "new_bytes", "new_range", diff->new);
    if (diff->compared) {
        json_put_count(json, "added", diff->added);
        json_put_count(json, "removed", diff->removed);
        json_put_count(json, "pixels_changed", diff->pixels_changed);
        json_open(json, "items", '[');
        FOR_EACH (item, diff->items)
            put_item(json, item);
        json_close(json, ']');
        json_open(json, "fields", '[');
        FOR_EACH (item, diff->fields)
            put_item(json, item);
        json_close(json, ']');
        json_open(json, "layers", '[');
        FOR_EACH (sentence, diff->layer_changes)
            json_put_text(json, nullptr, *sentence);
        json_close(json, ']');
    }
    json_close(json, '}');
}
