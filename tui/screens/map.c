/* One map from above, with its legend. */
#include <inttypes.h>

#include "analyzer/picture/map_picture.h"
#include "analyzer/words/units.h"
#include "tui/print/map_text.h"
#include "tui/screens/atlas.h"
#include "tui/screens/page.h"

enum {
    LEGEND_WIDTH = 26,
};

typedef struct {
    const char *name;
    uint32_t id, color;
    uint64_t count;
    const char *mark; /* in place of the colour, for what is drawn in its owner's */
} LegendEntry;

Picture picture_of_map(const Map *map, int64_t height)
{
    return (Picture){.image = map_picture(map, height),
                     .title = phrase("%s", map->format->name),
                     .absence = phrase("There is nothing to draw."),
                     .name =
                         height == ALL_HEIGHTS ? phrase("map") : phrase("map-y%" PRId64, height)};
}

static int by_count(const void *left, const void *right)
{
    const LegendEntry *a = left, *b = right;
    if (a->mark != b->mark)
        return strcmp(a->mark ? a->mark : "", b->mark ? b->mark : "");
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->id, b->id);
}

static void draw_legend(const Map *map, Box box)
{
    ARRAY(LegendEntry) entries = {};
    for (uint32_t id = 1; id < BLOCK_IDS; id++)
        PUSH(entries, (LegendEntry){map_block_name(map, (uint8_t)id), id,
                                    map_block_color(map, (uint8_t)id), map->voxels.histogram[id]});
    static const char *const marks[TILE_KIND_COUNT] = {[TILE_UNIT] = "u ", [TILE_PROPERTY] = "p "};
    const TileType *type;
    for (uint32_t id = 0; (type = tiles_type(&map->tiles, id)); id++)
        PUSH(entries, (LegendEntry){type->key.code.text, id, map_tile_color(type), type->count,
                                    marks[type->key.kind]});
    SORT(entries, by_count);
    FOR_EACH (entry, entries) {
        if (!entry->count || box.height <= 0)
            continue;
        Box row = box_take_top(&box, 1);
        if (entry->mark)
            paint(&row, STYLE_FAINT, entry->mark);
        for (int cell = 0; cell < 2 && !entry->mark && paint_has_pictures(); cell++)
            paint_halves(box_take_left(&row, 1).x, row.y, entry->color, entry->color);
        paint_right(&row, STYLE_FAINT, phrase(" %s", format_count(entry->count).text).text);
        paint(&row, STYLE_PLAIN,
              *entry->name ? phrase(" %s", entry->name).text : phrase(" id %u", entry->id).text);
    }
    free(entries.items);
}

static Phrase describe(const Atlas *atlas)
{
    const Tiles *tiles = &atlas->map->tiles;
    Position min = atlas->map->voxels.min, max = atlas->map->voxels.max;
    if (map_is_tiles(atlas->map))
        return phrase("%ux%u tiles, %zu unit%s (u) and %zu propert%s (p), coloured by owner",
                      tiles->width, tiles->height, tiles->units.count, plural(tiles->units.count),
                      tiles->properties.count, tiles->properties.count == 1 ? "y" : "ies");
    Phrase height = atlas->height == ALL_HEIGHTS ? phrase("All heights")
                                                 : phrase("Height %" PRId64, atlas->height);
    return phrase("%s of %d to %d; x from %d to %d across, z from %d to %d down", height.text,
                  min.y, max.y, min.x, max.x, min.z, max.z);
}

static void make_picture(Atlas *atlas)
{
    if (atlas->drawn_height == atlas->height)
        return;
    Zoom zoom = atlas->picture.zoom;
    picture_free(&atlas->picture);
    atlas->picture = picture_of_map(atlas->map, atlas->height);
    atlas->picture.zoom = zoom;
    atlas->drawn_height = atlas->height;
}

void atlas_draw(View *, void *state, Box box, Box status)
{
    Atlas *atlas = state;
    make_picture(atlas);
    if (atlas->map->faults.count)
        paint_line(&box, map_has_errors(atlas->map) ? STYLE_ERROR : STYLE_WARNING,
                   atlas->map->faults.items[0].text);
    Box legend = box_take_right(&box, LEGEND_WIDTH + box.width / 20);
    paint_divider(&legend);
    draw_legend(atlas->map, legend);
    picture_draw_image(&atlas->picture, box);
    paint(&status, STYLE_PLAIN, describe(atlas).text);
}

/* Above the highest slice is the view of all heights. */
void atlas_change_height(View *, void *state, int64_t down)
{
    Atlas *atlas = state;
    const Voxels *voxels = &atlas->map->voxels;
    if (!voxels->blocks)
        return;
    int64_t height = LESSER(atlas->height, (int64_t)voxels->max.y + 1) - down;
    atlas->height = height > voxels->max.y ? ALL_HEIGHTS : GREATER(height, voxels->min.y);
}

static void add_pieces(Page *page, const char *title, const Tiles *tiles, const Pieces *pieces)
{
    if (pieces->count)
        page_heading(page, title);
    for (size_t i = 0; i < pieces->count; i++) {
        const Piece *piece = &pieces->items[i];
        const TileType *type = tiles_type(tiles, piece->type);
        page_printf(page, STYLE_PLAIN, "  %-8s at %3u, %3u  id %-4" PRId64 " %s",
                    type ? type->key.code.text : "?", piece->x, piece->y, piece->id,
                    piece->owner == NO_OWNER ? "neutral"
                                             : phrase("player %" PRId64, piece->owner).text);
    }
}

static void write_facts(View *, Page *page, const void *subject, int)
{
    const Map *map = subject;
    Buffer text = {};
    add_map_summary(&text, map);
    page_add(page, STYLE_PLAIN, buffer_bytes(&text));
    buffer_free(&text);
    add_pieces(page, "Units", &map->tiles, &map->tiles.units);
    add_pieces(page, "Properties", &map->tiles, &map->tiles.properties);
}

void atlas_act(View *view, void *state, int press)
{
    static const PageSpec facts = {write_facts, .in_columns = true, .fixed = true};
    Atlas *atlas = state;
    if (press == 'a') {
        atlas->height = ALL_HEIGHTS;
    } else if (press == 'w') {
        make_picture(atlas);
        save_picture(view, &atlas->picture);
    } else if (press == 'i' || (press == PRESS_ENTER && map_is_tiles(atlas->map))) {
        view_push(view, page_screen(&facts, (void *)atlas->map, phrase("info")));
    } else if (press == PRESS_ENTER) {
        view_push(view, chunks_screen(view, atlas->map));
    } else {
        picture_zoom(&atlas->picture, press);
    }
}

void atlas_show(Atlas *atlas, const Map *map)
{
    atlas->map = map;
    atlas->drawn_height = INT64_MIN;
}

static void free_atlas(void *state)
{
    picture_free(&((Atlas *)state)->picture);
    free(state);
}

Screen *map_screen(const Map *map)
{
    static const Key keys[] = {
        {{'i'},
         "i",
         "info",
         "Encodings, sizes and counts, and any units and properties",
         atlas_act},
        ZOOM_KEYS(atlas_act),
        {{'w'}, "w", "save", "Save the picture as a PNG", atlas_act},
        {{}},
    };
    static const Key voxel_keys[] = {
        {{}, "j k", "height", "One height at a time, lower or higher", atlas_act},
        {{'a'}, "a", "all", "All heights", atlas_act},
        {{PRESS_ENTER}, "Enter", "chunks", "List the chunks, with their slices", atlas_act},
        {{}},
    };
    static const ScreenKind kind = {atlas_draw, free_atlas, atlas_change_height, .keys = keys};
    Atlas *atlas = NEW(Atlas);
    atlas_show(atlas, map);
    atlas->height = ALL_HEIGHTS;
    return screen_new(&kind, atlas, map_is_tiles(map) ? nullptr : voxel_keys,
                      phrase("%s", map->format->name));
}
