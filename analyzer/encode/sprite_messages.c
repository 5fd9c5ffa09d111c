#include "analyzer/encode/sprite_messages.h"

#include <libdeflate.h>
#include <snappy-c.h>
#include <zlib.h>

#include "dissect/protocols/sprite/parse.h"

static void add_counted(Buffer *out, Bytes bytes, size_t length_size)
{
    buffer_add_le(out, bytes.size, length_size);
    buffer_add(out, bytes);
}

static void add_definition(Buffer *out, const SpriteDefinition *sprite, bool encoded)
{
    buffer_add_le(out, sprite->id, 2);
    buffer_add_le(out, sprite->width, 2);
    buffer_add_le(out, sprite->height, 2);
    if (sprite->encoding == ENCODING_PICO8) {
        buffer_add(out, sprite->payload);
        return;
    }
    if (encoded)
        buffer_add_byte(out, (uint8_t)(sprite->encoding == ENCODING_PIXEL_FREE ? ENCODING_SNAPPY
                                                                               : sprite->encoding));
    add_counted(out, sprite->payload, 4);
    add_counted(out, sprite->label, 2);
}

static void add_object(Buffer *out, const Object *object)
{
    buffer_add_le(out, object->id, 2);
    buffer_add_le(out, (uint16_t)object->x, 2);
    buffer_add_le(out, (uint16_t)object->y, 2);
    buffer_add_le(out, (uint16_t)object->z, 2);
    buffer_add_byte(out, object->layer);
    buffer_add_le(out, object->sprite, 2);
}

void encode_message(Buffer *out, const Message *message)
{
    assert(message->type->set == &sprite_messages);
    buffer_add_byte(out, (uint8_t)message->type->code);
    switch (message->type->code) {
    case SPRITE_DEFINE_SPRITE:
    case SPRITE_DEFINE_ENCODED_SPRITE:
        add_definition(out, &message->sprite, message->type->code == SPRITE_DEFINE_ENCODED_SPRITE);
        break;
    case SPRITE_DEFINE_OBJECT:
        add_object(out, &message->object);
        break;
    case SPRITE_DELETE_OBJECT:
    case SPRITE_IDENTITY:
        buffer_add_le(out, message->object.id, 2);
        break;
    case SPRITE_SET_VIEWPORT:
        buffer_add_byte(out, message->layer.id);
        buffer_add_le(out, message->layer.width, 2);
        buffer_add_le(out, message->layer.height, 2);
        break;
    case SPRITE_DEFINE_LAYER:
        buffer_add(
            out,
            bytes_of((uint8_t[]){message->layer.id, message->layer.type, message->layer.flags}, 3));
        break;
    case SPRITE_INPUT_TEXT:
    case SPRITE_DEBUG_SPRITES:
        add_counted(out, message->content, message->type->code == SPRITE_INPUT_TEXT ? 2 : 4);
        break;
    case SPRITE_MOUSE_POSITION:
        buffer_add_le(out, (uint16_t)message->numbers[MOUSE_X], 2);
        buffer_add_le(out, (uint16_t)message->numbers[MOUSE_Y], 2);
        if (message->numbers[MOUSE_LAYER] != NO_MOUSE_LAYER)
            buffer_add_byte(out, (uint8_t)message->numbers[MOUSE_LAYER]);
        break;
    case SPRITE_MOUSE_BUTTON:
        buffer_add_byte(out, (uint8_t)message->numbers[MOUSE_BUTTON]);
        buffer_add_byte(out, (uint8_t)message->numbers[MOUSE_DOWN]);
        break;
    case SPRITE_PLAYER_INPUT:
        buffer_add_byte(out, (uint8_t)message->numbers[INPUT_BITS]);
        break;
    default:
        break;
    }
}

void encode_snappy(Buffer *out, Bytes rgba)
{
    size_t size = snappy_max_compressed_length(rgba.size);
    snappy_compress((const char *)rgba.data, rgba.size, (char *)buffer_room(out, size), &size);
    out->size += size;
}

void encode_zlib(Buffer *out, Bytes bytes, int level)
{
    struct libdeflate_compressor *compressor = memory_checked(libdeflate_alloc_compressor(level));
    size_t most = libdeflate_zlib_compress_bound(compressor, bytes.size);
    uint8_t *room = buffer_room(out, most);
    out->size += libdeflate_zlib_compress(compressor, bytes.data, bytes.size, room, most);
    libdeflate_free_compressor(compressor);
}

static void add_palette(Buffer *out, Bytes palette)
{
    buffer_add_byte(out, (uint8_t)(palette.size / 4 - 1));
    buffer_add(out, palette);
}

void encode_indexed(Buffer *out, Bytes palette, Bytes plane, int level)
{
    add_palette(out, palette);
    encode_zlib(out, plane, level);
}

void encode_swap(Buffer *out, uint16_t source, Bytes palette)
{
    buffer_add_le(out, source, 2);
    add_palette(out, palette);
}

size_t zlib_default_size(Bytes bytes)
{
    uLongf size = compressBound(bytes.size);
    uint8_t *room = memory_resize(nullptr, size, 1);
    compress(room, &size, bytes.data, bytes.size);
    free(room);
    return size;
}
