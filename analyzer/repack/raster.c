#include "analyzer/repack/raster.h"

#include "analyzer/repack/model.h"

enum {
    BUCKET_BITS = 11,
    BUCKETS = 1 << BUCKET_BITS,
};

typedef struct {
    uint16_t buckets[BUCKETS]; /* a place in `colors` + 1, or 0 */
    uint32_t colors[REPACK_COUNTED_COLORS + 1];
    uint32_t count;
} PaletteIndex;

static uint32_t pixel_at(const uint8_t *rgba, size_t at)
{
    uint32_t pixel;
    memcpy(&pixel, rgba + at * 4, sizeof pixel);
    return pixel;
}

static uint8_t index_of(PaletteIndex *set, uint32_t color)
{
    uint32_t bucket = hash_number(color, BUCKET_BITS);
    while (set->buckets[bucket] && set->colors[set->buckets[bucket] - 1] != color)
        bucket = (bucket + 1) % BUCKETS;
    if (!set->buckets[bucket]) {
        set->colors[set->count++] = color;
        set->buckets[bucket] = (uint16_t)set->count;
    }
    return (uint8_t)(set->buckets[bucket] - 1);
}

uint32_t raster_index(Bytes rgba, Buffer *indices, Buffer *palette)
{
    PaletteIndex set = {};
    size_t pixels = rgba.size / 4;
    uint8_t *out = buffer_room(indices, pixels);
    for (size_t i = 0; i < pixels; i++) {
        out[i] = index_of(&set, pixel_at(rgba.data, i));
        if (set.count > REPACK_COUNTED_COLORS)
            return 0;
    }
    if (set.count <= MOST_COLORS) {
        indices->size += pixels;
        buffer_add(palette, bytes_of(set.colors, (size_t)set.count * 4));
    }
    return set.count;
}

static unsigned common_divisor(unsigned a, unsigned b)
{
    return b ? common_divisor(b, a % b) : a;
}

unsigned raster_upscale(Bytes rgba, unsigned width, unsigned height)
{
    unsigned side = common_divisor(width, height);
    size_t stride = (size_t)width * 4;
    for (unsigned y = 0; y < height && side > 1; y++) {
        const uint8_t *row = rgba.data + y * stride;
        if (y > 0 && memcmp(row - stride, row, stride) == 0)
            continue;
        side = common_divisor(side, y);
        for (unsigned x = 1; x < width; x++)
            if (pixel_at(row, x) != pixel_at(row, x - 1))
                side = common_divisor(side, x);
    }
    return side;
}
