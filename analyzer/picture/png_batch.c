#include "analyzer/picture/png_batch.h"

#include <libdeflate.h>

#include "analyzer/picture/image.h"

enum {
    MOST_ORDERS = 256,
    MOST_PIXELS = 1 << 22,
};

bool png_batch_add(PngBatch *batch, Sprite *sprite, const uint8_t *inflated, Phrase name)
{
    if (inflated)
        sprite->definition.inflated =
            memory_copy(bytes_of(inflated, (size_t)sprite_inflated_bytes(&sprite->definition)));
    PUSH(batch->orders, (PngOrder){sprite_retain(sprite), name});
    batch->pixels += sprite_pixel_count(&sprite->definition);
    return batch->orders.count >= MOST_ORDERS || batch->pixels >= MOST_PIXELS;
}

static void make_png(void *orders, size_t index, size_t)
{
    PngOrder *order = (PngOrder *)orders + index;
    const SpriteDefinition *definition = &order->sprite->definition;
    Image image = {.width = definition->width, .height = definition->height};
    order->is_decoded = sprite_decode(order->sprite, &image.rgba);
    if (order->is_decoded) {
        order->rgba_crc32 = libdeflate_crc32(0, image.rgba.data, image.rgba.size);
        image_encode_png(&image, &order->png);
    }
    image_free(&image);
}

void png_batch_make(PngBatch *batch, const Crew *crew)
{
    crew_run(crew, &(CrewTasks){make_png, batch->orders.items, (uint32_t)batch->orders.count,
                                batch->pixels * 4});
}

void png_batch_clear(PngBatch *batch)
{
    FOR_EACH (order, batch->orders) {
        free((void *)order->sprite->definition.inflated);
        order->sprite->definition.inflated = nullptr; /* the source of a swap outlasts it */
        sprite_release(order->sprite);
        buffer_free(&order->png);
    }
    free(batch->orders.items);
    *batch = (PngBatch){};
}
