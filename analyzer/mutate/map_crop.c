#include "analyzer/mutate/map_crop.h"

#include "dissect/map/cwt/tile_table.h"
#include "dissect/map/hytopia/builder.h"

enum {
    CROP_CHUNKS = 2,
    BLOCKS_PER_CHUNK = 3,
    MADE_UP_ROTATION = 5,
    CROP_WIDTH = 4,
    CROP_HEIGHT = 3,
    CROP_PIECES = 2,
    CROP_ENTRIES = 4,
};

static void add_block(Map *crop, const Map *seed, Position at, Block block)
{
    const char *name = map_block_name(seed, block.id);
    Chunk *chunk = build_chunk(crop, at);
    build_block(crop, chunk, at, block.id, block.rotation);
    block_names_set(crop->names, block.id, bytes_of_text(*name ? name : "block"));
}

static void crop_chunk(Map *crop, const Map *seed, const Chunk *chunk)
{
    unsigned seen = 0, stride = (chunk->blocks + BLOCKS_PER_CHUNK - 1U) / BLOCKS_PER_CHUNK;
    for (unsigned cell = 0; cell < CHUNK_CELLS; cell++) {
        Block block = chunk_block(chunk, cell);
        if (block.id == AIR || seen++ % stride)
            continue;
        if (seen > stride && !block.rotation && crop->voxels.chunks.count == 1)
            block.rotation = MADE_UP_ROTATION;
        add_block(crop, seed, cell_position(chunk->key, cell), block);
    }
}

static void crop_voxels(Map *crop, const Map *seed)
{
    const Voxels *voxels = &seed->voxels;
    crop->names = block_names_new();
    for (size_t i = 0; i < voxels->chunks.count && crop->voxels.chunks.count < CROP_CHUNKS; i++) {
        const Chunk *chunk = voxels_chunk_at(voxels, i);
        /* A step from one chunk to the next must fit a varint. */
        bool is_near = (int64_t)chunk->key.x - voxels->min.x < INT16_MAX * 1024 &&
                       (int64_t)chunk->key.y - voxels->min.y < INT16_MAX * 1024 &&
                       (int64_t)chunk->key.z - voxels->min.z < INT16_MAX * 1024;
        if (chunk->blocks >= BLOCKS_PER_CHUNK && is_near)
            crop_chunk(crop, seed, chunk);
    }
    if (!crop->voxels.chunks.count) {
        add_block(crop, seed, (Position){0, 0, 0}, (Block){1, 0});
        add_block(crop, seed, (Position){1, 2, 3}, (Block){2, MADE_UP_ROTATION});
        add_block(crop, seed, (Position){-1, 0, 0}, (Block){1, 0});
    }
    voxels_count(&crop->voxels);
}

static uint16_t copy_entry(TileTable *table, const TileType *type)
{
    static const TileType plain = {{{"PLIN"}, TILE_TERRAIN}};
    type = type ? type : &plain;
    const TileType *present = table_find(&table->tiles->types, &type->key);
    if (present)
        return (uint16_t)table_index_of(&table->tiles->types, present);
    TileEntry entry = {table->tiles->entries, type->key.code, type->base};
    return tile_table_add(table, type->key.kind, &entry, "");
}

static void crop_pieces(TileTable *table, const Tiles *seed, TileKind kind)
{
    const Pieces *from = kind == TILE_UNIT ? &seed->units : &seed->properties;
    Pieces *to = kind == TILE_UNIT ? &table->tiles->units : &table->tiles->properties;
    for (uint32_t i = 0; i < CROP_PIECES; i++) {
        Piece piece = i < from->count ? from->items[i] : (Piece){};
        TileCode code = kind == TILE_UNIT ? (TileCode){"INFT"} : (TileCode){"CITY"};
        if (i < from->count)
            code = ((const TileType *)table_at(&seed->types, piece.type))->key.code;
        piece.id = i;
        piece.x = i * (CROP_WIDTH - 1);
        piece.y = i * (CROP_HEIGHT - 1);
        piece.type = tile_table_type(table, kind, &code, nullptr);
        PUSH(*to, piece);
    }
}

static void crop_grid(TileTable *table, const Tiles *seed)
{
    Tiles *tiles = table->tiles;
    tiles->width = CROP_WIDTH;
    tiles->height = CROP_HEIGHT;
    tiles->grid = memory_zeroed(CROP_WIDTH * CROP_HEIGHT, sizeof *tiles->grid);
    for (uint32_t i = 0; i < CROP_WIDTH * CROP_HEIGHT; i++) {
        uint32_t x = i % CROP_WIDTH, y = i / CROP_WIDTH;
        bool inside = x < seed->width && y < seed->height;
        tiles->grid[i] = copy_entry(table, inside ? tiles_terrain(seed, x, y) : nullptr);
    }
    crop_pieces(table, seed, TILE_UNIT);
    crop_pieces(table, seed, TILE_PROPERTY);
}

Map *map_crop(const Map *seed)
{
    Map *crop = map_new(seed->format);
    TileTable table = {crop, &crop->tiles};
    if (map_is_table(seed)) {
        for (size_t i = 0; i < CROP_ENTRIES; i++)
            if (i == 0 || i < seed->tiles.types.count)
                copy_entry(&table, tiles_type(&seed->tiles, i));
    } else if (map_is_tiles(seed)) {
        crop_grid(&table, &seed->tiles);
    } else {
        crop_voxels(crop, seed);
    }
    return crop;
}
