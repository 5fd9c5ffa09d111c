#include "tests/support/game.h"

#include "analyzer/encode/sprite_messages.h"

static Bytes encoded(Message message)
{
    Buffer *out = arena_buffer();
    encode_message(out, &message);
    return buffer_bytes(out);
}

Bytes game_sprite(int id, int width, int height, Encoding encoding, Bytes payload,
                  const char *label)
{
    return encoded((Message){.type = sprite_type(SPRITE_DEFINE_ENCODED_SPRITE),
                             .sprite = {(uint16_t)id, (uint16_t)width, (uint16_t)height, encoding,
                                        payload, bytes_of_text(label)}});
}

Bytes game_noise(int id, int width, int height, const char *label)
{
    Bytes payload = game_snappy(dice_bytes((size_t)width * (size_t)height * 4));
    return encoded((Message){.type = sprite_type(SPRITE_DEFINE_SPRITE),
                             .sprite = {(uint16_t)id, (uint16_t)width, (uint16_t)height,
                                        ENCODING_SNAPPY, payload, bytes_of_text(label)}});
}

Bytes game_snappy(Bytes rgba)
{
    Buffer *out = arena_buffer();
    encode_snappy(out, rgba);
    return buffer_bytes(out);
}

static Bytes palette_of(size_t colors)
{
    Buffer *out = arena_buffer();
    buffer_add_byte(out, (uint8_t)(colors - 1));
    for (size_t i = 0; i < colors; i++)
        buffer_add_be(out, i << 24 | 0xff, 4);
    return buffer_bytes(out);
}

Bytes game_indexed(size_t colors, Bytes plane)
{
    return JOIN(palette_of(colors), make_deflated(plane, 15));
}

Bytes game_swap(int source, size_t colors)
{
    return JOIN(make_le((uint16_t)source, 2), palette_of(colors));
}

Bytes game_layer()
{
    return make_hex("06 00 00 01  05 00 4000 3000");
}

Bytes game_object(int id, int x)
{
    return encoded((Message){.type = sprite_type(SPRITE_DEFINE_OBJECT),
                             .object = {.id = (uint16_t)id, .x = (int16_t)x, .y = 9, .sprite = 1}});
}

Bytes game_init()
{
    return JOIN(game_layer(), game_noise(1, 4, 4, "hero"),
                game_sprite(2, 2, 2, ENCODING_DEFLATE, make_deflated(make_zeros(16), 15), "sky"),
                game_sprite(3, 2, 2, ENCODING_INDEXED, game_indexed(3, LITERAL("\0\1\2\1")), "map"),
                game_sprite(4, 2, 2, ENCODING_SWAP, game_swap(3, 3), "dusk"), game_object(1, 0));
}

Bytes game_tick()
{
    Buffer *out = arena_buffer();
    uint32_t kind = dice_below(12);
    if (kind == 0)
        return NO_BYTES;
    if (kind == 1)
        buffer_add(out, game_noise(5, 1 + (int)dice_below(30), 1 + (int)dice_below(30), "cloud"));
    if (kind == 2)
        buffer_add(out, game_sprite(6, 2, 2, ENCODING_SWAP, game_swap(3, 4), "night"));
    for (int id = 1, count = 1 + (int)dice_below(kind < 6 ? 40 : 6); id <= count; id++)
        buffer_add(out, game_object(id, (int)dice_below(700)));
    return buffer_bytes(out);
}

Bytes game_input()
{
    return encoded((Message){.type = sprite_type(SPRITE_PLAYER_INPUT),
                             .numbers[INPUT_BITS] = (uint8_t)dice_below(128)});
}
