#include "tui/print/map_text.h"

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"

enum {
    MOST_HISTOGRAM_ROWS = 16,
    NAME_WIDTH = 34,
    BAR_WIDTH = 22,
};

typedef struct {
    Phrase name;
    uint64_t count;
    size_t order;
} Share;

typedef ARRAY(Share) Shares;

static int largest_first(const void *left, const void *right)
{
    const Share *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : ORDER(a->order, b->order);
}

/* Frees the shares. */
static void add_histogram(Buffer *out, const char *title, Shares shares)
{
    uint64_t total = 0;
    FOR_EACH (share, shares)
        total += share->count;
    SORT(shares, largest_first);
    if (shares.count > MOST_HISTOGRAM_ROWS) {
        Share *others = &shares.items[MOST_HISTOGRAM_ROWS - 1];
        for (size_t i = MOST_HISTOGRAM_ROWS; i < shares.count; i++)
            others->count += shares.items[i].count;
        others->name = phrase("    %zu others", shares.count - MOST_HISTOGRAM_ROWS + 1);
        shares.count = MOST_HISTOGRAM_ROWS;
    }
    static const GridColumn layout[] = {{2, NAME_WIDTH}, {0, 13}, {0, 7}, {1, 0}};
    Grid grid = grid_new("lrrl", phrase("%s|count|share|", title).text);
    grid.layout = layout;
    Buffer bar = {};
    FOR_EACH (share, shares) {
        bar.size = 0;
        add_bar(&bar, share->count, total, BAR_WIDTH);
        grid_cell(&grid, "%s", share->name.text);
        grid_count(&grid, share->count);
        grid_cell(&grid, "%s", format_share(share->count, total).text);
        grid_bytes(&grid, buffer_bytes(&bar));
    }
    grid_finish(&grid, out, FORMAT_TEXT);
    buffer_free(&bar);
    free(shares.items);
}

/* `content` is what the layer's bytes unpack to, or null for no ratio. */
static void add_layer(Grid *grid, const Map *map, MapLayer layer, const uint64_t *content)
{
    uint64_t cells =
        map_is_tiles(map) ? (uint64_t)map->tiles.width * map->tiles.height : map->voxels.blocks;
    grid_cell(grid, "%s", layer.name);
    grid_count(grid, layer.bytes);
    if (cells)
        grid_cell(grid, "%.2f", (double)layer.bytes / (double)cells);
    else
        grid_cell(grid, "-");
    if (content && layer.bytes)
        grid_cell(grid, "%s", format_ratio((double)*content / (double)layer.bytes).text);
    else
        grid_bytes(grid, NO_BYTES);
}

static void add_layers(Buffer *out, const Map *map)
{
    static const GridColumn layout[] = {{2, NAME_WIDTH}, {0, 13}, {0, 11}, {0, 9}};
    bool is_tiles = map_is_tiles(map);
    Grid grid =
        grid_new("lrrr", is_tiles ? "layer|bytes|per tile|ratio" : "layer|bytes|per block|ratio");
    grid.layout = layout;
    for (size_t i = 0; i < map->layers.count; i++)
        add_layer(&grid, map, map->layers.items[i], &(uint64_t){map_layer_content(map, i)});
    const char *plain = is_tiles ? "packed: 1 a tile, 9 an entry" : "blocks: 4,096 bytes a chunk";
    add_layer(&grid, map, (MapLayer){.name = plain, .bytes = map_plain_bytes(map)}, nullptr);
    grid_finish(&grid, out, FORMAT_TEXT);
}

static void add_voxels(Buffer *out, const Map *map)
{
    const Voxels *voxels = &map->voxels;
    buffer_printf(out, "  %s block%s in %s chunk%s", format_count(voxels->blocks).text,
                  plural(voxels->blocks), format_count(voxels->filled_chunks).text,
                  plural(voxels->filled_chunks));
    if (voxels->rotated)
        buffer_printf(out, ", %s rotated", format_count(voxels->rotated).text);
    if (voxels->blocks)
        buffer_printf(out, "\n  from %d,%d,%d to %d,%d,%d", voxels->min.x, voxels->min.y,
                      voxels->min.z, voxels->max.x, voxels->max.y, voxels->max.z);
    buffer_add_byte(out, '\n');
    add_layers(out, map);
    Shares shares = {};
    for (unsigned id = 0; id < BLOCK_IDS; id++)
        if (voxels->histogram[id])
            PUSH(shares, (Share){phrase("%3u %.120s", id, map_block_name(map, (uint8_t)id)),
                                 voxels->histogram[id], id});
    add_histogram(out, " id block", shares);
}

static Phrase name_with_fallback(const TileType *type)
{
    if (type->known)
        return phrase("%s", type->key.code.text);
    return type->drawn.text[0] ? phrase("%s (drawn as %s)", type->key.code.text, type->drawn.text)
                               : phrase("%s (left out)", type->key.code.text);
}

static const char *const kind_names[] = {"terrain", "unit", "property"};

static void add_table(Buffer *out, const Tiles *tiles)
{
    static const GridColumn layout[] = {{2, 5}, {2, 20}, {1, 50}};
    const TileType *type = tiles_type(tiles, 0);
    if (!type)
        return;
    Grid grid = grid_new("rll", phrase("index|base|%s", kind_names[type->key.kind]).text);
    grid.layout = layout;
    for (size_t i = 0; (type = tiles_type(tiles, i)); i++) {
        grid_cell(&grid, "%d", type->index);
        grid_cell(&grid, "%s", type->base.text);
        grid_cell(&grid, "%s", name_with_fallback(type).text);
    }
    grid_finish(&grid, out, FORMAT_TEXT);
}

static void add_tiles(Buffer *out, const Map *map)
{
    const Tiles *tiles = &map->tiles;
    if (tiles->grid)
        buffer_printf(out, "  %u x %u tiles, %zu unit%s, %zu propert%s\n", tiles->width,
                      tiles->height, tiles->units.count, plural(tiles->units.count),
                      tiles->properties.count, tiles->properties.count == 1 ? "y" : "ies");
    if (tiles->variants > 1)
        buffer_printf(out, "  the first of %u variants\n", tiles->variants);
    add_layers(out, map);
    if (map_is_table(map)) {
        add_table(out, tiles);
        return;
    }
    for (uint32_t kind = 0; kind < TILE_KIND_COUNT; kind++) {
        Shares shares = {};
        const TileType *type;
        for (size_t i = 0; (type = tiles_type(tiles, i)); i++)
            if (type->key.kind == kind && (type->count || !type->known))
                PUSH(shares, (Share){name_with_fallback(type), type->count, i});
        add_histogram(out, kind_names[kind], shares);
    }
}

void add_map_summary(Buffer *out, const Map *map)
{
    buffer_printf(out, "%s, %s", map->format->name, format_size(map->wire_bytes).text);
    if (map->path) {
        Buffer path = {};
        text_escape(&path, bytes_of_text(map->path));
        buffer_add_text(out, ", ");
        buffer_add(out, text_fit(buffer_bytes(&path), 48));
        buffer_free(&path);
    }
    buffer_add_byte(out, '\n');
    if (map_has_errors(map) || map->over_limit)
        buffer_printf(out, "  It %s (see validate), so this is only what could be read.\n",
                      map_has_errors(map) ? "has errors" : "is over a limit");
    if (map_is_tiles(map))
        add_tiles(out, map);
    else
        add_voxels(out, map);
}
