#include "analyzer/picture/sprite.h"

#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/pixels.h"

static Sprite *plane_of(Sprite *source, const SpriteDefinition *swap)
{
    if (!source || !source->has_pixels ||
        sprite_pixel_count(&source->definition) != sprite_pixel_count(swap))
        return nullptr;
    return source->definition.encoding == ENCODING_INDEXED ? source : source->plane;
}

Sprite *sprite_new(const Message *message, Sprite *source)
{
    const SpriteDefinition *from = &message->sprite;
    Sprite *sprite =
        memory_resize(nullptr, 1, sizeof *sprite + from->payload.size + from->label.size);
    *sprite = (Sprite){
        .references = 1, .wire_bytes = message->size, .type = message->type, .definition = *from};
    sprite->definition.payload.data = memcpy(sprite->bytes, from->payload.data, from->payload.size);
    sprite->definition.label.data =
        memcpy(sprite->bytes + from->payload.size, from->label.data, from->label.size);
    sprite->definition.inflated = nullptr;
    uint64_t pixels = sprite_pixel_count(from);
    sprite->has_pixels = !message->undecodable && from->encoding != ENCODING_PIXEL_FREE && pixels &&
                         pixels <= LIMIT_SPRITE_PIXELS;
    /* An address is a seed that varies between runs and is the same for every thread. */
    if (from->encoding == ENCODING_INDEXED)
        sprite->digest = digest_bytes(from->payload, (uintptr_t)sprite_new);
    if (sprite->has_pixels && from->encoding == ENCODING_SWAP) {
        sprite->plane = sprite_retain(plane_of(source, from));
        sprite->has_pixels = sprite->plane != nullptr;
    }
    return sprite;
}

Sprite *sprite_retain(Sprite *sprite)
{
    if (sprite)
        sprite->references++;
    return sprite;
}

void sprite_release(Sprite *sprite)
{
    if (!sprite || --sprite->references > 0)
        return;
    sprite_release(sprite->plane);
    free(sprite);
}

bool sprite_decode(const Sprite *sprite, Buffer *rgba)
{
    const SpriteDefinition *definition = &sprite->definition;
    if (!sprite->has_pixels)
        return false;
    if (definition->encoding != ENCODING_INDEXED && definition->encoding != ENCODING_SWAP)
        return pixels_decode_rgba(definition, rgba);
    PalettePayload parts;
    Buffer plane = {};
    bool decoded =
        sprite_read_palette(definition, &parts) &&
        pixels_decode_plane(sprite->plane ? &sprite->plane->definition : definition, &plane);
    if (decoded)
        pixels_apply_palette(buffer_bytes(&plane), parts.palette, rgba);
    buffer_free(&plane);
    return decoded;
}

Sprite *sprite_set_find(const SpriteSet *set, uint16_t id)
{
    Sprite **slot = id_table_find(&set->by_id, id, sizeof *slot);
    return slot ? *slot : nullptr;
}

static Sprite *put(SpriteSet *set, uint16_t id, Sprite *sprite)
{
    Sprite **slot = id_table_obtain(&set->by_id, id, sizeof *slot);
    sprite_release(*slot);
    return *slot = sprite;
}

Sprite *sprite_set_define(SpriteSet *set, const Message *message)
{
    PalettePayload parts;
    bool is_swap =
        message->sprite.encoding == ENCODING_SWAP && sprite_read_palette(&message->sprite, &parts);
    return put(set, message->sprite.id,
               sprite_new(message, is_swap ? sprite_set_find(set, parts.source) : nullptr));
}

void sprite_set_forget(SpriteSet *set, uint16_t id)
{
    if (sprite_set_find(set, id))
        put(set, id, nullptr);
}

SpriteSet sprite_set_copy(const SpriteSet *set)
{
    Sprite **slot;
    for (uint32_t at = 0; (slot = id_table_next(&set->by_id, &at, sizeof *slot));)
        sprite_retain(*slot);
    return (SpriteSet){id_table_copy(&set->by_id, sizeof *slot)};
}

void sprite_set_clear(SpriteSet *set)
{
    Sprite **slot;
    for (uint32_t at = 0; (slot = id_table_next(&set->by_id, &at, sizeof *slot));)
        sprite_release(*slot);
    id_table_clear(&set->by_id);
}
