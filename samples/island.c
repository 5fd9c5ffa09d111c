#include "samples/island.h"

#include "dissect/map/hytopia/builder.h"

enum {
    STONE = 1,
    DIRT = 2,
    GRASS = 3,
    SAND = 4,
    WATER = 70, /* a byte that msgpackr uses for records */
    LOG = 100,
    LEAVES = 101,
    PLANKS = 200,
};

enum {
    SEA_FLOOR = -4,
    HILL_SPACING = 24,
    TREE_SPACING = 7,
};

static uint32_t noise(int32_t x, int32_t z)
{
    uint32_t mixed = (uint32_t)x * 0x9e3779b1U ^ (uint32_t)z * 0x85ebca77U;
    mixed = (mixed ^ mixed >> 15) * 0xc2b2ae3dU;
    return mixed ^ mixed >> 13;
}

static int32_t wave(int32_t at)
{
    return abs((at % HILL_SPACING + HILL_SPACING) % HILL_SPACING - HILL_SPACING / 2);
}

static int32_t ground_height(int32_t x, int32_t z, int32_t edge)
{
    int64_t radius = edge / 2, from_middle = (int64_t)x * x + (int64_t)z * z;
    int32_t height = (int32_t)(5 - 9 * from_middle / (radius * radius)) +
                     (wave(x + z / 2) + wave(z + 5)) / 6 - 1;
    return GREATER(height, SEA_FLOOR);
}

static void put_block(Map *map, Position at, int id, int rotation)
{
    Chunk *chunk = build_chunk(map, at);
    if (chunk && chunk_block(chunk, cell_of(at)).id == AIR)
        build_block(map, chunk, at, id, rotation);
}

static void add_column(Map *map, int32_t x, int32_t z, int32_t height)
{
    for (int32_t y = SEA_FLOOR; y <= GREATER(height, 0); y++) {
        int soil = height <= 1 ? SAND : y == height ? GRASS : DIRT;
        bool is_rock = y < height - 1 - (int32_t)(noise(x, z) % 2);
        put_block(map, (Position){x, y, z}, y > height ? WATER : is_rock ? STONE : soil, 0);
    }
}

static void add_tree(Map *map, Position root)
{
    for (int32_t y = 1; y <= 3; y++)
        put_block(map, (Position){root.x, root.y + y, root.z}, LOG, 0);
    for (int32_t i = 0; i < 18; i++)
        if (i < 9 || i % 2 == 0 || i == 13)
            put_block(map,
                      (Position){root.x + i % 3 - 1, root.y + 3 + i / 9, root.z + i / 3 % 3 - 1},
                      LEAVES, 0);
}

/* The logs of its roof lie on their sides. */
static void add_hut(Map *map, int32_t floor, int32_t height)
{
    for (int32_t i = 0; i < 25; i++) {
        int32_t x = i % 5 - 2, z = i / 5 - 2;
        for (int32_t y = floor - 1; y < floor + height && (abs(x) == 2 || abs(z) == 2); y++)
            put_block(map, (Position){x, y, z}, PLANKS, 0);
        put_block(map, (Position){x, floor + height, z}, LOG, 4 + i % 2 * 8);
    }
}

Map *island_new(int32_t edge, bool grown)
{
    static const struct {
        uint8_t id;
        const char *name;
    } types[] = {{STONE, "stone"}, {DIRT, "dirt"}, {GRASS, "grass"},   {SAND, "sand"},
                 {WATER, "water"}, {LOG, "log"},   {LEAVES, "leaves"}, {PLANKS, "planks"}};
    Map *map = map_new(&format_hytopia_map);
    map->names = block_names_new();
    for (size_t i = 0; i < COUNT_OF(types); i++)
        block_names_set(map->names, types[i].id, bytes_of_text(types[i].name));
    for (int32_t z = -edge / 2; z < edge / 2; z++) {
        for (int32_t x = -edge / 2; x < edge / 2; x++) {
            int32_t height = ground_height(x, z, edge);
            add_column(map, x, z, height);
            bool has_room =
                x % TREE_SPACING == 0 && z % TREE_SPACING == 0 && (x || z) && height > 1;
            if (has_room && noise(x, z) % 4 > 1)
                add_tree(map, (Position){x, height, z});
        }
    }
    add_hut(map, ground_height(0, 0, edge) + 1, grown ? 4 : 3);
    voxels_count(&map->voxels);
    return map;
}
