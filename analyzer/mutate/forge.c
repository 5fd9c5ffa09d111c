#include "analyzer/mutate/forge.h"

#include <inttypes.h>

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/repack/raster.h"
#include "dissect/base/hash.h"

enum {
    USUAL_LEVEL = 6,
    LEAST_SIDE = 3,
    SIDE_CHOICES = 10,
};

void forge_free(Forge *forge)
{
    Buffer *buffers[] = {&forge->prelude, &forge->body,    &forge->tail,
                         &forge->rgba,    &forge->palette, &forge->plane};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}

uint32_t forge_random(Forge *forge, size_t bound)
{
    forge->random = hash_bytes(LITERAL("next"), forge->random);
    return (uint32_t)(forge->random % bound);
}

void add_payload_as(Buffer *out, Encoding encoding, Bytes rgba)
{
    if (encoding == ENCODING_SNAPPY) {
        encode_snappy(out, rgba);
    } else if (encoding == ENCODING_DEFLATE) {
        encode_zlib(out, rgba, USUAL_LEVEL);
    } else {
        Buffer plane = {}, palette = {};
        raster_index(rgba, &plane, &palette);
        encode_indexed(out, buffer_bytes(&palette), buffer_bytes(&plane), USUAL_LEVEL);
        buffer_free(&plane);
        buffer_free(&palette);
    }
}

/* An image smaller than the crop is tiled. */
static void add_crop(Forge *forge, const Image *image)
{
    size_t left = forge_random(forge, image->width), top = forge_random(forge, image->height);
    for (size_t y = top; y < top + forge->sprite.height; y++)
        for (size_t x = left; x < left + forge->sprite.width; x++) {
            size_t at = y % image->height * image->width + x % image->width;
            buffer_add(&forge->rgba, bytes_of(image->rgba.data + at * 4, 4));
        }
}

void forge_pick_sprite(Forge *forge)
{
    SpriteDefinition *sprite = &forge->sprite;
    *sprite = (SpriteDefinition){.id = 1, .label = LITERAL("sprite")};
    sprite->width = (uint16_t)(LEAST_SIDE + forge_random(forge, SIDE_CHOICES));
    sprite->height = (uint16_t)(LEAST_SIDE + forge_random(forge, SIDE_CHOICES));
    if (sprite->width == sprite->height)
        sprite->width++;
    forge->rgba.size = forge->palette.size = forge->plane.size = 0;
    if (forge->seed->pictures.count) {
        const SeedPicture *picture =
            &forge->seed->pictures.items[forge_random(forge, forge->seed->pictures.count)];
        sprite->id = picture->id;
        sprite->label = buffer_bytes(&picture->label);
        add_crop(forge, &picture->image);
    } else {
        buffer_fill(&forge->rgba, (uint8_t)forge_random(forge, 256), sprite_raw_bytes(sprite));
    }
    /* One colour alone would leave no index to put out of range. */
    forge->rgba.data[forge->rgba.size - 4] = (uint8_t)~forge->rgba.data[0];
    raster_index(buffer_bytes(&forge->rgba), &forge->plane, &forge->palette);
}

void forge_add(Forge *forge, Message message)
{
    encode_message(&forge->body, &message);
}

void forge_add_sprite(Forge *forge, uint16_t id, Encoding encoding, Bytes payload)
{
    Message message = {.type = sprite_definition_type(encoding), .sprite = forge->sprite};
    message.sprite.id = id;
    message.sprite.encoding = encoding;
    message.sprite.payload = payload;
    forge_add(forge, message);
}

void forge_add_plain(Forge *forge, uint16_t id, Encoding encoding)
{
    Buffer payload = {};
    add_payload_as(&payload, encoding, buffer_bytes(&forge->rgba));
    forge_add_sprite(forge, id, encoding, buffer_bytes(&payload));
    buffer_free(&payload);
}

void forge_add_swap(Forge *forge, uint16_t id, uint16_t source, size_t entries)
{
    Buffer palette = {}, payload = {};
    for (size_t i = 0; i < entries; i++)
        buffer_add_le(&palette, forge_random(forge, UINT32_MAX), 4);
    encode_swap(&payload, source, buffer_bytes(&palette));
    forge_add_sprite(forge, id, ENCODING_SWAP, buffer_bytes(&payload));
    buffer_free(&palette);
    buffer_free(&payload);
}

void forge_noise(Forge *forge, Buffer *out, size_t size, unsigned bound)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(out, (uint8_t)forge_random(forge, bound));
}

void forge_add_noise(Forge *forge, SpriteDefinition shape, unsigned colors)
{
    Buffer palette = {}, pixels = {}, payload = {};
    size_t count = (size_t)sprite_pixel_count(&shape);
    if (shape.encoding == ENCODING_INDEXED) {
        forge_noise(forge, &palette, (size_t)colors * 4, 256);
        forge_noise(forge, &pixels, count - 1, colors);
        buffer_add_byte(&pixels, (uint8_t)(colors - 1));
        encode_indexed(&payload, buffer_bytes(&palette), buffer_bytes(&pixels), USUAL_LEVEL);
    } else {
        forge_noise(forge, &pixels, count * 4, 256);
        add_payload_as(&payload, shape.encoding, buffer_bytes(&pixels));
    }
    shape.payload = buffer_bytes(&payload);
    forge_add(forge, (Message){sprite_definition_type(shape.encoding), .sprite = shape});
    buffer_free(&palette);
    buffer_free(&pixels);
    buffer_free(&payload);
}

static void visit_parts(Forge *forge, Bytes body, Bytes tail, const char *mutation)
{
    Buffer packet = {};
    buffer_add(&packet, buffer_bytes(&forge->prelude));
    buffer_add(&packet, body);
    buffer_add(&packet, tail);
    forge->visit(forge->context, buffer_bytes(&packet), mutation);
    forge->made++;
    buffer_free(&packet);
}

static void visit_body(Forge *forge, const char *mutation)
{
    visit_parts(forge, buffer_bytes(&forge->body), buffer_bytes(&forge->tail), mutation);
}

void forge_emit(Forge *forge, const char *format, ...)
{
    Buffer mutation = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&mutation, format, arguments);
    va_end(arguments);
    visit_body(forge, buffer_text(&mutation));
    forge->body.size = 0;
    buffer_free(&mutation);
}

static void store_number(uint8_t *at, size_t size, int64_t value)
{
    for (size_t i = 0; i < size; i++)
        at[i] = (uint8_t)((uint64_t)value >> i * 8);
}

static void set_number(Forge *forge, const Field *field, int64_t value, const char *topic)
{
    size_t size = field->bytes.size;
    int64_t range = (int64_t)1 << size * 8, least = field->kind == FIELD_SIGNED ? -range / 2 : 0;
    if (value == field->number || value < least || value >= least + range)
        return;
    uint8_t *at = forge->body.data + (field->bytes.data - forge->body.data);
    store_number(at, size, value);
    visit_body(forge, phrase("%s %.*s: %" PRId64 " becomes %" PRId64, topic,
                             PRINT_BYTES(field->name), field->number, value)
                          .text);
    store_number(at, size, field->number);
}

static void vary_number(Forge *forge, const Field *field, const char *topic)
{
    /* Just inside and outside the booleans, encodings, layer types and type bytes. */
    static const int64_t enumerated[] = {2, 3, 4, 9, 10, 0x81, 0x87, 0x88};
    int64_t half = (int64_t)1 << (field->bytes.size * 8 - 1), value = field->number;
    const int64_t edges[] = {-half,
                             -1,
                             0,
                             1,
                             value - 1,
                             value + 1,
                             half - 1,
                             half,
                             half * 2 - 1,
                             forge_random(forge, (size_t)half)};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        set_number(forge, field, edges[i], topic);
    for (size_t i = 0; field->bytes.size == 1 && i < COUNT_OF(enumerated); i++)
        set_number(forge, field, enumerated[i], topic);
}

static void cut_field(Forge *forge, const Field *field, const char *topic)
{
    size_t start = (size_t)(field->bytes.data - forge->body.data);
    visit_parts(forge, bytes_head(buffer_bytes(&forge->body), start), NO_BYTES,
                phrase("%s cut: before its %.*s", topic, PRINT_BYTES(field->name)).text);
    if (field->bytes.size > 1)
        visit_parts(
            forge, bytes_head(buffer_bytes(&forge->body), start + field->bytes.size - 1), NO_BYTES,
            phrase("%s cut: one byte short of the end of its %.*s", topic, PRINT_BYTES(field->name))
                .text);
}

void forge_vary_fields(Forge *forge, size_t offset, Dialect dialect, const char *topic)
{
    visit_body(forge, phrase("%s: in its usual form", topic).text);
    SpriteReader reader = sprite_reader(buffer_bytes(&forge->body), dialect);
    reader.offset = offset;
    Fields fields = {};
    sprite_read_fields(&reader, &(Message){}, &fields, nullptr);
    FOR_EACH (field, fields.list) {
        if (field->kind == FIELD_UNSIGNED || field->kind == FIELD_SIGNED)
            vary_number(forge, field, topic);
        if (field != fields.list.items && field->bytes.size)
            cut_field(forge, field, topic);
    }
    free(fields.list.items);
    forge->body.size = 0;
}
