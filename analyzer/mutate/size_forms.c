/* Valid sprites whose numbers are at their extremes, with pixels that depend on them. */
#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

enum {
    MANY_MESSAGES = 70000,
};

static const struct {
    uint16_t width, height;
    unsigned colors;
    const char *mutation;
} shapes[] = {
    {1, 1, 1, "one pixel"},
    {UINT16_MAX, 1, 2, "the widest sprite"},
    {1, UINT16_MAX, 2, "the highest sprite"},
    {256, 3, 129, "a width past a byte"},
    {3, 257, 255, "a height past a byte"},
    {33, 31, 256, "every index and every alpha"},
    {301, 257, 256, "a payload over 64 KiB"},
};

static void vary_shapes(Forge *forge)
{
    SpriteDefinition *sprite = &forge->sprite;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        sprite->width = shapes[i].width;
        sprite->height = shapes[i].height;
        for (sprite->encoding = ENCODING_SNAPPY; sprite->encoding <= ENCODING_INDEXED;
             sprite->encoding++) {
            forge_add_noise(forge, *sprite, shapes[i].colors);
            if (sprite->encoding == ENCODING_INDEXED)
                forge_add_swap(forge, (uint16_t)(sprite->id + 1), sprite->id, shapes[i].colors);
            forge_emit(forge, "%s in %s: %ux%u", shapes[i].mutation,
                       encoding_name(sprite->encoding), sprite->width, sprite->height);
        }
    }
}

/* Bands of two colours, so that the payload is small and the Adler-32's sums are large. */
static void vary_expansion(Forge *forge)
{
    forge->sprite.width = 1201;
    forge->sprite.height = 901;
    Buffer rgba = {}, payload = {};
    for (unsigned y = 0; y < forge->sprite.height; y++)
        buffer_fill(&rgba, y % 7 ? UINT8_MAX : UINT8_MAX - 1, (size_t)forge->sprite.width * 4);
    for (Encoding encoding = ENCODING_SNAPPY; encoding <= ENCODING_INDEXED;
         encoding++, payload.size = 0) {
        add_payload_as(&payload, encoding, buffer_bytes(&rgba));
        forge_add_sprite(forge, forge->sprite.id, encoding, buffer_bytes(&payload));
        forge_emit(forge, "a million pixels in %s: %zu bytes", encoding_name(encoding),
                   payload.size);
    }
    buffer_free(&rgba);
    buffer_free(&payload);
}

static void vary_label_sizes(Forge *forge)
{
    static const struct {
        size_t size;
        const char *mutation;
    } labels[] = {{0, "no label"}, {256, "a label past a byte"}, {UINT16_MAX, "the longest label"}};
    Buffer label = {};
    buffer_fill(&label, 'x', UINT16_MAX);
    SpriteDefinition sprite = forge->sprite;
    sprite.encoding = ENCODING_DEFLATE;
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        sprite.label = bytes_head(buffer_bytes(&label), labels[i].size);
        forge_add_noise(forge, sprite, 0);
        forge_emit(forge, "%s in a 0x08: %zu bytes", labels[i].mutation, labels[i].size);
    }
    buffer_free(&label);
}

void forge_size_forms(Forge *forge)
{
    SpriteDefinition usual = forge->sprite;
    vary_label_sizes(forge);
    for (unsigned i = 0; i < MANY_MESSAGES; i++)
        forge_add(forge, (Message){sprite_type(SPRITE_CLEAR_OBJECTS)});
    forge_emit(forge, "more messages than 16 bits count");
    vary_shapes(forge);
    vary_expansion(forge);
    forge->sprite = usual;
}
