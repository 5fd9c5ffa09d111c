#include "tui/print/map_text.h"

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"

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

static void add_cell(Buffer *out, Phrase text, size_t width)
{
    add_right(out, bytes_of_text(text.text), width);
}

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
    if (shares.count)
        buffer_printf(out, "\n  %-*s%13s%7s\n", NAME_WIDTH, title, "count", "share");
    FOR_EACH (share, shares) {
        buffer_add_text(out, "  ");
        add_left(out, bytes_of_text(share->name.text), NAME_WIDTH);
        add_cell(out, format_count(share->count), 13);
        add_cell(out, format_share(share->count, total), 7);
        buffer_add_byte(out, ' ');
        add_bar(out, share->count, total, BAR_WIDTH);
        out->size -= out->data[out->size - 1] == ' ';
        buffer_add_byte(out, '\n');
    }
    free(shares.items);
}

static void add_layer(Buffer *out, const char *name, uint64_t bytes, const Map *map)
{
    uint64_t cells =
        map_is_tiles(map) ? (uint64_t)map->tiles.width * map->tiles.height : map->voxels.blocks;
    buffer_printf(out, "  %-*s", NAME_WIDTH, name);
    add_cell(out, format_count(bytes), 13);
    add_cell(out, cells ? phrase("%.2f", (double)bytes / (double)cells) : phrase("-"), 11);
}

static void add_layers(Buffer *out, const Map *map)
{
    buffer_printf(out, "\n  %-*s%13s%11s%9s\n", NAME_WIDTH, "layer", "bytes",
                  map_is_tiles(map) ? "per tile" : "per block", "ratio");
    for (size_t i = 0; i < map->layers.count; i++) {
        const MapLayer *layer = &map->layers.items[i];
        add_layer(out, layer->name, layer->bytes, map);
        if (layer->bytes)
            add_cell(out, format_ratio((double)map_layer_content(map, i) / (double)layer->bytes),
                     9);
        buffer_add_byte(out, '\n');
    }
    add_layer(out,
              map_is_tiles(map) ? "packed: 1 a tile, 9 an entry" : "blocks: 4,096 bytes a chunk",
              map_plain_bytes(map), map);
    buffer_add_byte(out, '\n');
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
    Shares shares = {0};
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
    const TileType *type;
    for (size_t i = 0; (type = tiles_type(tiles, i)); i++) {
        if (i == 0)
            buffer_printf(out, "\n  index  %-20s %s\n", "base", kind_names[type->key.kind]);
        buffer_printf(out, "  %5d  ", type->index);
        add_left(out, bytes_of_text(type->base.text), 20);
        buffer_printf(out, " %.50s\n", name_with_fallback(type).text);
    }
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
    if (map->format == &format_cwt_index) {
        add_table(out, tiles);
        return;
    }
    for (uint32_t kind = 0; kind < TILE_KIND_COUNT; kind++) {
        Shares shares = {0};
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
        Buffer path = {0};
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
