/* cwt-map: the JSON layouts of Custom Wars Tactics. */
#include "dissect/base/limits.h"
#include "dissect/map/cwt/tile_table.h"
#include "dissect/map/json_document.h"

typedef struct {
    const char *width, *height, *types, *properties;
    bool in_rows;
} Layout;

static const Layout old_layout = {"mpw", "mph", "typeMap", "prps", false};
static const Layout oldest_layout = {"mapWidth", "mapHeight", "typeMap", "properties", false};
static const Layout new_layout = {"width", "height", "typemap", "props", true};

typedef struct {
    TileTable table;
    const Layout *layout;
    const JsonNode *node;
    Phrase prefix; /* names the variant in a message */
} Variant;

/* Where the values of a unit or property stand in the lists of the old layout. */
typedef struct {
    TileKind kind;
    uint32_t code, x, y, first_state, owner;
} PieceLayout;

static const PieceLayout unit_layout = {TILE_UNIT, 1, 2, 3, 4, 8};
static const PieceLayout property_layout = {TILE_PROPERTY, 3, 1, 2, 4, 5};

typedef struct {
    int64_t key;
} SeenId;

static bool read_side(const Variant *variant, const char *key, int64_t *side)
{
    const JsonNode *node = json_member(variant->node, key);
    if (json_integer(node, side) && *side > 0 && *side <= INT32_MAX)
        return true;
    map_fault(variant->table.map, FINDING_MAP_BAD_STRUCTURE,
              "%s%s is %s, and must be a whole number above 0", variant->prefix.text, key,
              json_describe(node).text);
    return false;
}

/* Null, with a fault, unless the member is a list. */
static const JsonNode *require_list(const Variant *variant, const char *key)
{
    const JsonNode *list = json_member(variant->node, key);
    if (json_is(list, JSON_ARRAY))
        return list;
    map_fault(variant->table.map, FINDING_MAP_BAD_STRUCTURE, "%s%s is %s, and must be a list",
              variant->prefix.text, key, json_describe(list).text);
    return nullptr;
}

/* Returns whether every entry could be read. */
static bool read_types(Variant *variant)
{
    const JsonNode *list = require_list(variant, variant->layout->types);
    bool sound = list != nullptr;
    int64_t index = 0;
    for (const JsonNode *item = nullptr; (item = json_next(list, item)); index++) {
        const JsonNode *code = item->type == JSON_OBJECT ? json_member(item, "type") : item;
        Phrase where =
            phrase("%.80s%s[%" PRId64 "]", variant->prefix.text, variant->layout->types, index);
        TileEntry entry = {.index = index};
        if (tile_code_parse(json_string(code), &entry.code) ||
            tile_entry_parse(json_string(code), &entry)) {
            tile_table_add(&variant->table, TILE_TERRAIN, &entry, where.text);
        } else {
            map_fault(variant->table.map, FINDING_MAP_BAD_STRUCTURE,
                      "%s is %s, not a type code or INDEX:TYPE:BASE", where.text,
                      json_describe(code).text);
            sound = false;
        }
    }
    return sound;
}

static bool grid_has_size(const Variant *variant, const JsonNode *grid, int64_t width,
                          int64_t height)
{
    const Layout *layout = variant->layout;
    int64_t lines = layout->in_rows ? height : width, length = layout->in_rows ? width : height;
    if (grid->count != lines) {
        map_fault(variant->table.map, FINDING_MAP_BAD_STRUCTURE,
                  "%smap has %u %s, but %s is %" PRId64, variant->prefix.text, grid->count,
                  layout->in_rows ? "rows" : "columns",
                  layout->in_rows ? layout->height : layout->width, lines);
        return false;
    }
    size_t index = 0;
    for (const JsonNode *line = nullptr; (line = json_next(grid, line)); index++) {
        if (line->type == JSON_ARRAY && line->count == length)
            continue;
        map_fault(variant->table.map, FINDING_MAP_BAD_STRUCTURE,
                  "%smap[%zu] has %u tiles, but %s is %" PRId64, variant->prefix.text, index,
                  line->type == JSON_ARRAY ? line->count : 0,
                  layout->in_rows ? layout->width : layout->height, length);
        return false;
    }
    return true;
}

static void read_tile(Variant *variant, const JsonNode *tile, size_t x, size_t y, bool has_types)
{
    TileTable *table = &variant->table;
    int64_t index;
    bool is_number = json_integer(tile, &index);
    uint16_t type = is_number ? tile_table_find(table, index) : NO_TILE_TYPE;
    table->tiles->grid[y * table->tiles->width + x] = type;
    if (type != NO_TILE_TYPE)
        tile_table_at(table, type)->count++;
    else if (!is_number)
        map_fault(table->map, FINDING_MAP_BAD_STRUCTURE,
                  "%sthe tile at %zu,%zu is %s, not an index", variant->prefix.text, x, y,
                  json_describe(tile).text);
    else if (has_types)
        map_fault(table->map, FINDING_MAP_INDEX_OUT_OF_RANGE,
                  "%sthe tile at %zu,%zu has index %" PRId64 ", which has no entry in %s",
                  variant->prefix.text, x, y, index, variant->layout->types);
}

static void read_grid(Variant *variant, int64_t width, int64_t height, bool has_types)
{
    Tiles *tiles = variant->table.tiles;
    const JsonNode *grid = require_list(variant, "map");
    if (!grid || !grid_has_size(variant, grid, width, height))
        return;
    if (width * height > LIMIT_MAP_TILES) {
        map_fault(variant->table.map, FINDING_LIMIT_MAP, "more than %d tiles; they are not read",
                  LIMIT_MAP_TILES);
        return;
    }
    tiles->width = (uint32_t)width;
    tiles->height = (uint32_t)height;
    tiles->grid = memory_zeroed((size_t)(width * height), sizeof *tiles->grid);
    size_t outer = 0;
    for (const JsonNode *line = nullptr; (line = json_next(grid, line)); outer++) {
        size_t inner = 0;
        for (const JsonNode *tile = nullptr; (tile = json_next(line, tile)); inner++)
            read_tile(variant, tile, tiles->in_rows ? inner : outer, tiles->in_rows ? outer : inner,
                      has_types);
    }
}

/* Either layout's form is taken. Only an object may leave out its owner. */
static bool parse_piece(const JsonNode *item, const PieceLayout *layout, Piece *piece,
                        TileCode *code, Point *at)
{
    bool named = item->type == JSON_OBJECT;
    const JsonNode *owner = named ? json_member(item, "owner") : json_element(item, layout->owner);
    *piece = (Piece){.owner = NO_OWNER};
    for (uint32_t i = layout->first_state; !named && i < layout->owner; i++)
        if (!json_integer(json_element(item, i), &piece->state[i - layout->first_state]))
            return false;
    return json_integer(named ? json_member(item, "id") : json_element(item, 0), &piece->id) &&
           json_integer(named ? json_member(item, "x") : json_element(item, layout->x), &at->x) &&
           json_integer(named ? json_member(item, "y") : json_element(item, layout->y), &at->y) &&
           ((named && !owner) || json_integer(owner, &piece->owner)) &&
           tile_code_parse(
               json_string(named ? json_member(item, "type") : json_element(item, layout->code)),
               code);
}

static const char *piece_in_words(const Tiles *tiles, const PieceLayout *layout)
{
    if (tiles->in_rows)
        return "{id, type, x, y, owner}";
    if (layout->kind == TILE_UNIT)
        return "[id, code, x, y, hp, ammo, fuel, carried by, owner]";
    return "[id, x, y, code, capture points, owner]";
}

static void read_piece(Variant *variant, const JsonNode *item, const PieceLayout *layout,
                       const char *where, Table *ids)
{
    TileTable *table = &variant->table;
    Tiles *tiles = table->tiles;
    Piece piece;
    TileCode code;
    Point at;
    if (!parse_piece(item, layout, &piece, &code, &at)) {
        map_fault(table->map, FINDING_MAP_BAD_STRUCTURE, "%s is not %s", where,
                  piece_in_words(tiles, layout));
        return;
    }
    bool added;
    table_obtain(ids, &piece.id, &added);
    if (!added)
        map_fault(table->map, FINDING_MAP_DUPLICATE_ID, "%s has id %" PRId64 " again", where,
                  piece.id);
    piece.type = tile_table_type(table, layout->kind, &code, nullptr);
    if (piece.type == NO_TILE_TYPE || !tiles->grid)
        return;
    if (at.x < 0 || at.y < 0 || at.x >= tiles->width || at.y >= tiles->height) {
        map_fault(table->map, FINDING_MAP_OFF_MAP,
                  "%s, %s at %" PRId64 ",%" PRId64 ", is outside the grid of %u x %u", where,
                  code.text, at.x, at.y, tiles->width, tiles->height);
        return;
    }
    piece.x = (uint32_t)at.x;
    piece.y = (uint32_t)at.y;
    tile_table_at(table, piece.type)->count++;
    Pieces *pieces = layout->kind == TILE_UNIT ? &tiles->units : &tiles->properties;
    PUSH(*pieces, piece);
}

static void read_pieces(Variant *variant, const char *key, const PieceLayout *layout)
{
    const JsonNode *list = json_member(variant->node, key) ? require_list(variant, key) : nullptr;
    Table ids = TABLE_OF(SeenId);
    size_t index = 0;
    for (const JsonNode *item = nullptr; (item = json_next(list, item));)
        read_piece(variant, item, layout,
                   phrase("%.80s%s[%zu]", variant->prefix.text, key, index++).text, &ids);
    table_clear(&ids);
}

static void read_variant(Reading *reading, Tiles *tiles, const JsonNode *node, const Layout *layout)
{
    Variant variant = {{reading->map, tiles, reading->options.tile_codes}, layout, node};
    if (node && node->key)
        variant.prefix = phrase("in %.70s, ", text_quote(bytes_of(node->key, node->key_size)).text);
    tiles->in_rows = layout->in_rows;
    int64_t width, height;
    bool has_size =
        read_side(&variant, layout->width, &width) && read_side(&variant, layout->height, &height);
    bool has_types = read_types(&variant);
    if (has_size)
        read_grid(&variant, width, height, has_types);
    read_pieces(&variant, "units", &unit_layout);
    /* A file with the short keys may still have the long one here. */
    bool has_own_key = layout->in_rows || json_member(node, layout->properties);
    read_pieces(&variant, has_own_key ? layout->properties : oldest_layout.properties,
                &property_layout);
}

/* How many of a layout's keys an object has. */
static int count_keys(const JsonNode *object, const Layout *layout)
{
    return !!json_member(object, layout->width) + !!json_member(object, layout->height) +
           !!json_member(object, layout->types) + !!json_member(object, "map");
}

static Claim claim_layout(const JsonNode *object, const Layout *layout, bool cut_short)
{
    int keys = count_keys(object, layout);
    bool has_types = json_is(json_member(object, layout->types), JSON_ARRAY);
    if (has_types && keys >= 3)
        return CLAIM_SURE;
    bool has_own_keys = has_types || (!layout->in_rows && json_member(object, layout->width));
    bool says_map = bytes_is(json_string(json_member(object, "type")), "map") && keys == 3;
    return says_map || (has_own_keys && (keys >= 2 || cut_short)) ? CLAIM_GUESS : CLAIM_NONE;
}

/* Of the two with columns, which differ only in their keys. */
static const Layout *layout_of_root(const JsonNode *root)
{
    return count_keys(root, &oldest_layout) > count_keys(root, &old_layout) ? &oldest_layout
                                                                            : &old_layout;
}

static Claim claim(const JsonDocument *document, const JsonNode *root)
{
    Claim best = claim_layout(root, layout_of_root(root), document->failed);
    for (const JsonNode *member = nullptr; (member = json_next(root, member));) {
        Claim of_member = claim_layout(member, &new_layout, document->failed);
        best = GREATER(best, of_member);
    }
    return best;
}

static bool is_variant(const JsonNode *member)
{
    return member->key && count_keys(member, &new_layout) > 0 &&
           !bytes_is(bytes_of(member->key, member->key_size), "text");
}

/* Every variant is checked, and the first is kept. */
static void read_map(Reading *reading, JsonDocument *document, const JsonNode *root)
{
    Tiles *tiles = &reading->map->tiles;
    if (document->failed)
        return;
    bool is_old = count_keys(root, layout_of_root(root)) >= 2;
    for (const JsonNode *member = nullptr; !is_old && (member = json_next(root, member));) {
        if (!is_variant(member))
            continue;
        Tiles other = {.types = TABLE_OF(TileType)};
        read_variant(reading, tiles->variants++ ? &other : tiles, member, &new_layout);
        tiles_free(&other);
    }
    if (!tiles->variants) {
        tiles->variants = 1;
        read_variant(reading, tiles, root, layout_of_root(root));
    }
}

const MapFormat format_cwt_map = {
    "cwt-map", MAP_TILES, json_map_starts, json_map_stage,
    &(const JsonFormat){claim, read_map, {"\"typeMap\"", "\"typemap\""}}};
