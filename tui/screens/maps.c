/* The lists of maps, and of one map's chunks. */
#include "analyzer/picture/map_picture.h"
#include "tui/screens/table.h"

static Style map_style(View *, const Item *item)
{
    if (map_has_errors(item->row.map))
        return STYLE_ERROR;
    return item->row.map->faults.count ? STYLE_WARNING : STYLE_PLAIN;
}

static void map_note(View *, const Item *item, Buffer *out)
{
    if (item->row.map->faults.count)
        buffer_add_text(out, item->row.map->faults.items[0].text);
}

static Screen *open_map(View *, const Item *item)
{
    return map_screen(item->row.map);
}

static int map_pictures(View *, const Item *item, Picture *made, Nanos)
{
    *made = picture_of_map(item->row.map, ALL_HEIGHTS);
    return 1;
}

Screen *maps_screen(View *view)
{
    static const Shown columns[] = {
        {"conn", .optional = 1},
        {"packet", .optional = 4},
        {"format"},
        {"wire_bytes", "bytes"},
        {"ratio"},
        {"blocks"},
        {"chunks", .optional = 2},
        {"width", .optional = 3},
        {"height", .optional = 3},
        {"path", .width = 12, .stretch = 1},
        {},
    };
    static const TableSpec spec = {&map_source,        columns,
                                   "No map was seen.", open_map,
                                   map_style,          .pictures = map_pictures,
                                   .note = map_note,   .pictures_below = true};
    return table_screen(view, &spec, (Scope){}, phrase("maps"));
}

static int chunk_pictures(View *, const Item *item, Picture *made, Nanos)
{
    const Chunk *chunk = item->row.item;
    Position at = chunk->key;
    *made =
        (Picture){.image = map_chunk_picture(item->row.map, chunk),
                  .title = phrase("16 slices from y = %d up, at x = %d, z = %d", at.y, at.x, at.z),
                  .name = phrase("chunk_%d_%d_%d", at.x, at.y, at.z)};
    return 1;
}

Screen *chunks_screen(View *view, const Map *map)
{
    static const Shown columns[] = {
        {"x", .width = 6},
        {"y", .width = 6},
        {"z", .width = 6},
        {"blocks"},
        {"blocks", "", 10, .optional = 1, .graphic = true},
        {"distinct_ids", "distinct ids"},
        {"bytes"},
        {"ratio"},
        {},
    };
    static const TableSpec spec = {&chunk_source, columns, "This map has no chunks.",
                                   .pictures = chunk_pictures, .pictures_below = true};
    return table_screen(view, &spec, (Scope){.subject = map}, phrase("chunks"));
}
