#include "analyzer/picture/map_picture.h"

#include <math.h>

#include "dissect/base/hash.h"

enum {
    LARGEST_TILE_PIXELS = 16,
    SMALLEST_POSTER_EDGE = 512,
    SLICES_ACROSS = 4,
    FULL_LIGHT = 256,
    DIMMEST_LIGHT = 140,
    OUTLINE = 0x181818,
    NO_ENTRY_COLOR = 0xff00ff,
    EMPTY_SLICE_COLOR = 0x202020,
};

typedef struct {
    const char *word;
    uint32_t color;
} NamedColor;

static uint32_t shade(uint32_t color, uint32_t light)
{
    return ((color >> 16) * light >> 8) << 16 | ((color >> 8 & 0xff) * light >> 8) << 8 |
           (color & 0xff) * light >> 8;
}

static void set_pixel(Image *image, size_t x, size_t y, uint32_t color)
{
    uint8_t rgba[] = {(uint8_t)(color >> 16), (uint8_t)(color >> 8), (uint8_t)color, 0xff};
    memcpy(image->rgba.data + (y * image->width + x) * sizeof rgba, rgba, sizeof rgba);
}

/* Steps of the golden angle keep the hues of neighbouring ids far apart. */
static uint32_t color_of_id(uint8_t id)
{
    uint32_t color = 0;
    for (int channel = 0; channel < 3; channel++) {
        double wave = cos(id * 2.39996 + channel * 2.0944);
        color = color << 8 | (uint32_t)(150 + id % 3 * 12 + 78 * wave);
    }
    return color;
}

uint32_t map_block_color(const Map *map, uint8_t id)
{
    static const NamedColor materials[] = {
        {"water", 0x3f7fdf}, {"lava", 0xf0701c},   {"leaves", 0x2f8f3a}, {"grass", 0x6cbf4a},
        {"sand", 0xe6d8a0},  {"snow", 0xf4f8fc},   {"ice", 0xb0dcf4},    {"glass", 0xcfeaf0},
        {"brick", 0xb85a44}, {"plank", 0xc49a5c},  {"log", 0x7c5834},    {"wood", 0xa07848},
        {"dirt", 0x96694a},  {"gravel", 0xaaa29a}, {"stone", 0x9c9ca4},
    };
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        if (strcasestr(map_block_name(map, id), materials[i].word))
            return shade(materials[i].color, FULL_LIGHT - id % 4 * 10U);
    return color_of_id(id);
}

uint32_t map_tile_color(const TileType *type)
{
    static const NamedColor terrains[] = {
        {"PLIN", 0xa8d060},  {"FRST", 0x2f8f3a}, {"MNTN", 0x96694a},  {"RIVR", 0x68b0f0},
        {"ROAD", 0xb4b4b4},  {"BRDG", 0xd8c8b0}, {"REEF", 0x38a0a8},  {"SEAS", 0x3f6fdf},
        {"WATER", 0x3f6fdf}, {"SHOA", 0xe6d8a0}, {"SHOAL", 0xe6d8a0}, {"FIRE", 0xf0701c},
        {"NULL", 0x000000},
    };
    if (!type)
        return NO_ENTRY_COLOR;
    const char *code = type->drawn.text[0] ? type->drawn.text : type->key.code.text;
    for (size_t i = 0; i < COUNT_OF(terrains); i++)
        if (strcmp(code, terrains[i].word) == 0)
            return terrains[i].color;
    return color_of_id((uint8_t)hash_bytes(bytes_of_text(code), 0));
}

/* A voxel map on its way to a picture. */
typedef struct {
    const Voxels *voxels;
    Image image;
    uint64_t step;  /* blocks to a pixel */
    uint32_t *tops; /* for each pixel, the height of its block above the lowest */
    uint32_t colors[BLOCK_IDS];
    bool shaded;
} Survey;

static void draw_slice(Survey *survey, const Chunk *chunk, unsigned y)
{
    const Voxels *voxels = survey->voxels;
    uint32_t level = (uint32_t)((int64_t)chunk->key.y + y - voxels->min.y);
    uint64_t levels = (uint64_t)((int64_t)voxels->max.y - voxels->min.y);
    uint32_t light =
        survey->shaded && levels
            ? DIMMEST_LIGHT + (uint32_t)((FULL_LIGHT - DIMMEST_LIGHT) * (uint64_t)level / levels)
            : FULL_LIGHT;
    for (unsigned i = 0; i < SLICE_CELLS; i++) {
        uint8_t id = chunk->slices[y][i];
        if (id == AIR)
            continue;
        size_t across =
            (uint64_t)((int64_t)chunk->key.x + i % CHUNK_EDGE - voxels->min.x) / survey->step;
        size_t down =
            (uint64_t)((int64_t)chunk->key.z + i / CHUNK_EDGE - voxels->min.z) / survey->step;
        uint32_t *top = &survey->tops[down * survey->image.width + across];
        if (level < *top)
            continue;
        *top = level;
        set_pixel(&survey->image, across, down, shade(survey->colors[id], light));
    }
}

static uint64_t step_for(uint64_t width, uint64_t height)
{
    return (GREATER(width, height) + MOST_PICTURE_EDGE - 1) / MOST_PICTURE_EDGE;
}

static Image draw_voxels(const Map *map, int64_t height)
{
    const Voxels *voxels = &map->voxels;
    uint64_t width = (uint64_t)((int64_t)voxels->max.x - voxels->min.x + 1);
    uint64_t depth = (uint64_t)((int64_t)voxels->max.z - voxels->min.z + 1);
    Survey survey = {voxels, .step = step_for(width, depth), .shaded = height == ALL_HEIGHTS};
    survey.image = image_new((uint32_t)((width - 1) / survey.step + 1),
                             (uint32_t)((depth - 1) / survey.step + 1));
    survey.tops =
        memory_zeroed((size_t)survey.image.width * survey.image.height, sizeof *survey.tops);
    for (unsigned id = 0; id < BLOCK_IDS; id++)
        survey.colors[id] = map_block_color(map, (uint8_t)id);
    for (size_t i = 0; i < voxels->chunks.count; i++) {
        const Chunk *chunk = voxels_chunk_at(voxels, i);
        for (unsigned y = CHUNK_EDGE; y-- > 0;)
            if (chunk->slices[y] && (survey.shaded || (int64_t)chunk->key.y + y == height))
                draw_slice(&survey, chunk, y);
    }
    free(survey.tops);
    return survey.image;
}

static uint32_t owner_color(int64_t owner)
{
    static const uint32_t players[] = {0xe83030, 0x2848e8, 0x10b050, 0xf8d820,
                                       0x9040c8, 0xf88820, 0x20d0d8, 0xf880c0};
    return owner < 0 ? 0xf0f0f0 : players[(uint64_t)owner % COUNT_OF(players)];
}

/* A property is a square and a unit is a disc, so that one shows on top of the other. */
static void draw_piece(Image *image, const Piece *piece, bool is_unit, int size, uint64_t step)
{
    int outer = is_unit ? size * 11 / 16 : size - 2;
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++) {
            int dx = abs(2 * x + 1 - size), dy = abs(2 * y + 1 - size);
            double distance = is_unit ? hypot(dx, dy) : GREATER(dx, dy);
            if (size >= 4 && distance > outer)
                continue;
            set_pixel(image, piece->x / step * (size_t)size + (size_t)x,
                      piece->y / step * (size_t)size + (size_t)y,
                      size >= 8 && distance > outer - 2 ? OUTLINE : owner_color(piece->owner));
        }
    }
}

static Image draw_tiles(const Tiles *tiles)
{
    uint32_t step = (uint32_t)step_for(tiles->width, tiles->height);
    uint32_t size = MOST_PICTURE_EDGE / GREATER(tiles->width, tiles->height);
    size = GREATER(LESSER(size, (uint32_t)LARGEST_TILE_PIXELS), 1U);
    Image image =
        image_new(((tiles->width - 1) / step + 1) * size, ((tiles->height - 1) / step + 1) * size);
    for (uint32_t y = 0; y < image.height; y += size) {
        for (uint32_t x = 0; x < image.width; x += size) {
            uint32_t color = map_tile_color(tiles_terrain(tiles, x / size * step, y / size * step));
            for (uint32_t i = 0; i < size * size; i++) {
                bool on_line = size >= 8 && (i % size == 0 || i < size);
                set_pixel(&image, x + i % size, y + i / size, on_line ? shade(color, 232) : color);
            }
        }
    }
    FOR_EACH (property, tiles->properties)
        draw_piece(&image, property, false, (int)size, step);
    FOR_EACH (unit, tiles->units)
        if (((const TileType *)table_at(&tiles->types, unit->type))->drawn.text[0])
            draw_piece(&image, unit, true, (int)size, step);
    return image;
}

Image map_picture(const Map *map, int64_t height)
{
    if (map->tiles.grid)
        return draw_tiles(&map->tiles);
    return map->voxels.blocks ? draw_voxels(map, height) : image_new(0, 0);
}

Image map_poster(const Map *map)
{
    Image small = map_picture(map, ALL_HEIGHTS);
    uint32_t edge = GREATER(small.width, small.height);
    if (edge == 0 || edge >= SMALLEST_POSTER_EDGE)
        return small;
    uint32_t zoom = (SMALLEST_POSTER_EDGE + edge - 1) / edge;
    Image large = image_new(small.width * zoom, small.height * zoom);
    for (size_t y = 0; y < large.height; y++)
        for (size_t x = 0; x < large.width; x++)
            memcpy(large.rgba.data + 4 * (y * large.width + x),
                   small.rgba.data + 4 * (y / zoom * small.width + x / zoom), 4);
    image_free(&small);
    return large;
}

Image map_chunk_picture(const Map *map, const Chunk *chunk)
{
    const uint32_t pitch = CHUNK_EDGE + 1, edge = SLICES_ACROSS * pitch - 1;
    Image image = image_new(edge, edge);
    for (unsigned cell = 0; cell < CHUNK_CELLS; cell++) {
        Position at = cell_position((Position){}, cell);
        uint8_t id = chunk_block(chunk, cell).id;
        set_pixel(&image, (size_t)at.y % SLICES_ACROSS * pitch + (size_t)at.x,
                  (size_t)at.y / SLICES_ACROSS * pitch + (size_t)at.z,
                  id == AIR ? EMPTY_SLICE_COLOR : map_block_color(map, id));
    }
    return image;
}
