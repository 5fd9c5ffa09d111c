#include "analyzer/savings/crop.h"

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/picture/image.h"
#include "dissect/protocols/sprite/pixels.h"

static bool is_clear(const uint8_t *row, uint32_t x)
{
    return row[(size_t)x * 4 + 3] == 0;
}

/* One pixel, if all are transparent. */
static Area find_content(const SpriteDefinition *sprite, Bytes rgba)
{
    Area area = {{sprite->width, 0}, {sprite->height, 0}};
    for (uint32_t y = 0; y < sprite->height; y++) {
        const uint8_t *row = rgba.data + (size_t)y * sprite->width * 4;
        uint32_t first = 0, end = sprite->width;
        while (first < end && is_clear(row, first))
            first++;
        if (first == end)
            continue;
        while (end > area.across.end && is_clear(row, end - 1))
            end--;
        area.across = (Span){LESSER(area.across.first, first), GREATER(area.across.end, end)};
        area.down = (Span){LESSER(area.down.first, y), y + 1};
    }
    return area.down.end ? area : (Area){{0, 1}, {0, 1}};
}

static void cut_out(Buffer *out, Bytes pixels, size_t pixel_size, uint32_t width, Area area)
{
    for (uint32_t y = area.down.first; y < area.down.end; y++)
        buffer_add(out, bytes_of(pixels.data + ((size_t)y * width + area.across.first) * pixel_size,
                                 (area.across.end - area.across.first) * pixel_size));
}

static size_t cropped_size(const SpriteDefinition *sprite, Bytes rgba, Area area)
{
    Buffer plane = {}, cut = {}, packed = {};
    PalettePayload parts;
    size_t size = sprite->payload.size;
    if (sprite->encoding == ENCODING_SNAPPY) {
        cut_out(&cut, rgba, 4, sprite->width, area);
        encode_snappy(&packed, buffer_bytes(&cut));
        size = packed.size;
    } else if (sprite->encoding == ENCODING_DEFLATE) {
        cut_out(&cut, rgba, 4, sprite->width, area);
        size = zlib_default_size(buffer_bytes(&cut));
    } else if (sprite->encoding == ENCODING_PICO8) {
        size = (size_t)area_pixels(area);
    } else if (sprite_read_palette(sprite, &parts) && pixels_decode_plane(sprite, &plane)) {
        cut_out(&cut, buffer_bytes(&plane), 1, sprite->width, area);
        size += zlib_default_size(buffer_bytes(&cut)) - parts.rest.size;
    }
    buffer_free(&plane);
    buffer_free(&cut);
    buffer_free(&packed);
    return size;
}

uint32_t crop_saving(const Sprite *sprite, Bytes rgba)
{
    const SpriteDefinition *definition = &sprite->definition;
    if (definition->encoding == ENCODING_SWAP)
        return 0;
    Area area = find_content(definition, rgba);
    if (area_pixels(area) >= sprite_pixel_count(definition))
        return 0;
    return (uint32_t)(definition->payload.size -
                      LESSER(cropped_size(definition, rgba, area), definition->payload.size));
}
