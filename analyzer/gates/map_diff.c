#include "analyzer/gates/map_diff.h"

#include <inttypes.h>

#include "dissect/base/text.h"

enum {
    MOST_EXAMPLES = 10,
};

static void count_change(Changes *changes, bool in_old, bool in_new)
{
    changes->added += !in_old;
    changes->removed += !in_new;
    changes->changed += in_old && in_new;
}

static void widen(MapDiff *diff, Position at)
{
    if (!diff->has_bounds)
        diff->min = diff->max = at;
    diff->has_bounds = true;
    diff->min =
        (Position){LESSER(diff->min.x, at.x), LESSER(diff->min.y, at.y), LESSER(diff->min.z, at.z)};
    diff->max = (Position){GREATER(diff->max.x, at.x), GREATER(diff->max.y, at.y),
                           GREATER(diff->max.z, at.z)};
}

static bool wants_example(const MapDiff *diff)
{
    return diff->examples.count < MOST_EXAMPLES;
}

/* `old` and `new` are empty on the side that lacks it. */
static void add_example(MapDiff *diff, Phrase where, Phrase old, Phrase new)
{
    Buffer text = {};
    if (old.text[0] && new.text[0])
        buffer_printf(&text, "%s: %s became %s", where.text, old.text, new.text);
    else
        buffer_printf(&text, "%s: %s%s %s", where.text, old.text, new.text,
                      old.text[0] ? "removed" : "added");
    PUSH(diff->examples, (char *)memory_copy(buffer_bytes(&text)));
    buffer_free(&text);
}

static Phrase describe_block(const Map *map, Block block)
{
    if (block.id == AIR)
        return (Phrase){""};
    const char *name = map_block_name(map, block.id);
    Phrase quoted = *name && strlen(name) <= 80 ? phrase(" '%s'", name) : (Phrase){""};
    return phrase("block %u%.90s%.20s", block.id, quoted.text,
                  block.rotation ? phrase(" rotation %u", block.rotation).text : "");
}

static bool slices_are_same(const Chunk *old, const Chunk *new, unsigned y)
{
    const uint8_t *before = old ? old->slices[y] : nullptr, *after = new ? new->slices[y] : nullptr;
    if (!before || !after)
        return before == after;
    bool has_rotations = old->rotations || new->rotations;
    return !has_rotations && memcmp(before, after, SLICE_CELLS) == 0;
}

static void diff_chunk(MapDiff *diff, Position origin, const Chunk *old, const Chunk *new)
{
    Changes changes = {};
    for (unsigned y = 0; y < CHUNK_EDGE; y++) {
        unsigned cells = slices_are_same(old, new, y) ? 0 : SLICE_CELLS;
        for (unsigned i = 0; i < cells; i++) {
            unsigned cell = i % CHUNK_EDGE + y * CHUNK_EDGE + i / CHUNK_EDGE * SLICE_CELLS;
            Block before = chunk_block(old, cell), after = chunk_block(new, cell);
            if (before.id == after.id && (before.id == AIR || before.rotation == after.rotation))
                continue;
            Position at = cell_position(origin, cell);
            count_change(&changes, before.id != AIR, after.id != AIR);
            count_change(&diff->parts[PART_BLOCKS], before.id != AIR, after.id != AIR);
            widen(diff, at);
            if (wants_example(diff))
                add_example(diff, phrase("%d,%d,%d", at.x, at.y, at.z),
                            describe_block(diff->old, before), describe_block(diff->new, after));
        }
    }
    if (changes_total(changes))
        PUSH(diff->chunks, (ChunkChanges){origin, changes});
}

static int most_changes_first(const void *left, const void *right)
{
    const ChunkChanges *a = left, *b = right;
    int order = ORDER(changes_total(b->changes), changes_total(a->changes));
    order = order ? order : ORDER(a->origin.x, b->origin.x);
    order = order ? order : ORDER(a->origin.y, b->origin.y);
    return order ? order : ORDER(a->origin.z, b->origin.z);
}

static void diff_voxels(MapDiff *diff, const Voxels *old, const Voxels *new)
{
    for (size_t i = 0; i < old->chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(old, i);
        diff_chunk(diff, chunk->key, chunk, voxels_find(new, chunk->key));
    }
    for (size_t i = 0; i < new->chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(new, i);
        if (!voxels_find(old, chunk->key))
            diff_chunk(diff, chunk->key, nullptr, chunk);
    }
    SORT(diff->chunks, most_changes_first);
}

static const char *terrain_code(const Tiles *tiles, uint32_t x, uint32_t y)
{
    const TileType *type =
        x < tiles->width && y < tiles->height ? tiles_terrain(tiles, x, y) : nullptr;
    return type ? type->key.code.text : "";
}

/* Compares the tiles that `part` has and `skipped`, which may be null, has not. */
static void diff_grid(MapDiff *diff, const Tiles *part, const Tiles *skipped)
{
    for (uint32_t y = 0; y < part->height; y++) {
        for (uint32_t x = skipped && y < skipped->height ? skipped->width : 0; x < part->width;
             x++) {
            const char *before = terrain_code(&diff->old->tiles, x, y);
            const char *after = terrain_code(&diff->new->tiles, x, y);
            if (strcmp(before, after) == 0)
                continue;
            count_change(&diff->parts[PART_BLOCKS], *before, *after);
            widen(diff, (Position){(int32_t)x, (int32_t)y, 0});
            if (wants_example(diff))
                add_example(diff, phrase("tile at %u,%u", x, y), phrase("%s", before),
                            phrase("%s", after));
        }
    }
}

typedef struct {
    const Piece *piece;
    const char *code;
} Placed;

static int by_place(const Placed *a, const Placed *b)
{
    return a->piece->y != b->piece->y ? ORDER(a->piece->y, b->piece->y)
                                      : ORDER(a->piece->x, b->piece->x);
}

static int by_place_and_code(const void *left, const void *right)
{
    const Placed *a = left, *b = right;
    int order = by_place(a, b);
    order = order ? order : strcmp(a->code, b->code);
    order = order ? order : ORDER(a->piece->owner, b->piece->owner);
    return order ? order : memcmp(a->piece->state, b->piece->state, sizeof a->piece->state);
}

/* Ends with one that has no piece. */
static Placed *sorted_pieces(const Tiles *tiles, MapPart part)
{
    const Pieces *pieces = part == PART_UNITS ? &tiles->units : &tiles->properties;
    Placed *sorted = memory_zeroed(pieces->count + 1, sizeof *sorted);
    for (size_t i = 0; i < pieces->count; i++) {
        const TileType *type = table_at(&tiles->types, pieces->items[i].type);
        sorted[i] = (Placed){&pieces->items[i], type->key.code.text};
    }
    qsort(sorted, pieces->count, sizeof *sorted, by_place_and_code);
    return sorted;
}

static Phrase describe_piece(const Placed *placed, MapPart part, bool with_state)
{
    if (!placed)
        return (Phrase){""};
    const Piece *piece = placed->piece;
    Phrase owner =
        piece->owner == NO_OWNER ? phrase("no one") : phrase("player %" PRId64, piece->owner);
    Phrase state =
        part == PART_UNITS
            ? phrase(" (hp %" PRId64 ", ammo %" PRId64 ", fuel %" PRId64 ", in %" PRId64 ")",
                     piece->state[0], piece->state[1], piece->state[2], piece->state[3])
            : phrase(" (%" PRId64 " points)", piece->state[0]);
    return phrase("%s of %.27s%.60s", placed->code, owner.text, with_state ? state.text : "");
}

/* One of the two may be null. Only the old layout has hit points and the like. */
static void diff_piece(MapDiff *diff, MapPart part, const Placed *old, const Placed *new,
                       Position at)
{
    bool both_have_state = old && new && !diff->old->tiles.in_rows && !diff->new->tiles.in_rows;
    bool state_differs = both_have_state && memcmp(old->piece->state, new->piece->state,
                                                   sizeof old->piece->state) != 0;
    if (old && new && !state_differs && strcmp(old->code, new->code) == 0 &&
        old->piece->owner == new->piece->owner)
        return;
    count_change(&diff->parts[part], old, new);
    widen(diff, at);
    if (wants_example(diff))
        add_example(
            diff, phrase("%s at %d,%d", part == PART_UNITS ? "unit" : "property", at.x, at.y),
            describe_piece(old, part, state_differs), describe_piece(new, part, state_differs));
}

/* Pieces are matched by place, because real maps repeat ids. */
static void diff_pieces(MapDiff *diff, MapPart part)
{
    Placed *olds = sorted_pieces(&diff->old->tiles, part),
           *news = sorted_pieces(&diff->new->tiles, part);
    for (const Placed *old = olds, *new = news; old->piece || new->piece;) {
        int order = ORDER(!old->piece, !new->piece);
        if (order == 0)
            order = by_place(old, new);
        const Piece *either = order <= 0 ? old->piece : new->piece;
        diff_piece(diff, part, order <= 0 ? old : nullptr, order >= 0 ? new : nullptr,
                   (Position){(int32_t)either->x, (int32_t)either->y, 0});
        old += order <= 0;
        new += order >= 0;
    }
    free(olds);
    free(news);
}

static Phrase describe_entry(const TileType *type)
{
    return type ? phrase("%d:%s:%s", type->index, type->key.code.text, type->base.text)
                : (Phrase){""};
}

/* With a grid, a table's order and its unused entries are only encoding, but a fallback is not. */
static void diff_entry(MapDiff *diff, const TileType *old, const TileType *new, const char *code)
{
    bool in_both = old != nullptr && new != nullptr;
    bool same_base = in_both && strcmp(old->base.text, new->base.text) == 0;
    bool matters;
    if (map_is_table(diff->old))
        matters = !same_base || old->index != new->index;
    else
        matters = in_both && !same_base && !old->known && (old->count || new->count);
    if (!matters)
        return;
    count_change(&diff->parts[PART_TYPES], old, new);
    if (wants_example(diff))
        add_example(diff, phrase("type %s", code), describe_entry(old), describe_entry(new));
}

static void diff_tiles(MapDiff *diff, const Tiles *old, const Tiles *new)
{
    diff_grid(diff, old, nullptr);
    diff_grid(diff, new, old);
    diff_pieces(diff, PART_UNITS);
    diff_pieces(diff, PART_PROPERTIES);
    const TileType *type;
    for (size_t i = 0; (type = tiles_type(old, i)); i++)
        diff_entry(diff, type, table_find(&new->types, &type->key), type->key.code.text);
    for (size_t i = 0; (type = tiles_type(new, i)); i++)
        if (!table_find(&old->types, &type->key))
            diff_entry(diff, nullptr, type, type->key.code.text);
}

static const char *kind_name(const Map *map)
{
    static const char *const names[] = {[MAP_VOXELS] = "a voxel map",
                                        [MAP_TILES] = "a tile map",
                                        [MAP_TILE_TABLE] = "a table of types"};
    return names[map->format->kind];
}

bool map_diff(const Map *old, const Map *new, MapDiff *diff, Error *error)
{
    *diff = (MapDiff){old, new};
    if (old->format->kind != new->format->kind)
        return fail(error, "cannot compare %s (%s) with %s (%s)", kind_name(old), old->format->name,
                    kind_name(new), new->format->name);
    if (map_is_tiles(old))
        diff_tiles(diff, &old->tiles, &new->tiles);
    else
        diff_voxels(diff, &old->voxels, &new->voxels);
    return true;
}

void map_diff_free(MapDiff *diff)
{
    FOR_EACH (example, diff->examples)
        free(*example);
    free(diff->examples.items);
    free(diff->chunks.items);
}

uint64_t map_diff_total(const MapDiff *diff)
{
    uint64_t total = 0;
    for (size_t part = 0; part < PART_COUNT; part++)
        total += changes_total(diff->parts[part]);
    return total;
}
