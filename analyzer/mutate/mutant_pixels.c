#include "analyzer/mutate/mutant_pixels.h"

#include <libdeflate.h>

#include "analyzer/picture/sprite.h"
#include "dissect/protocols/sprite/parse.h"

typedef struct {
    SpriteReader reader;
    SpriteSet sprites;
    Image image;
} Pictures;

/* Sets `image` to the next definition's that has pixels. */
static bool next_picture(Pictures *pictures)
{
    for (Message message; sprite_read(&pictures->reader, &message, 1);) {
        if (message_defines_sprite(&message) &&
            sprite_decode(sprite_set_define(&pictures->sprites, &message), &pictures->image.rgba)) {
            pictures->image.width = message.sprite.width;
            pictures->image.height = message.sprite.height;
            return true;
        }
    }
    return false;
}

static unsigned traits_of(Bytes packet)
{
    static const unsigned by_encoding[ENCODING_COUNT] = {[ENCODING_DEFLATE] = 1U << TRAIT_DEFLATE,
                                                         [ENCODING_INDEXED] = 1U << TRAIT_INDEXED,
                                                         [ENCODING_SWAP] = 1U << TRAIT_SWAP,
                                                         [ENCODING_PIXEL_FREE] =
                                                             1U << TRAIT_PIXEL_FREE};
    SpriteReader reader = sprite_reader(packet, DIALECT_V1);
    unsigned traits = 0;
    for (Message message; reader.offset < packet.size;) {
        if (packet.data[reader.offset] == SPRITE_DEFINE_ENCODED_SPRITE)
            traits |= 1U << TRAIT_ENCODED;
        if (!sprite_read(&reader, &message, 1))
            break;
        if (message_defines_sprite(&message) && message.sprite.encoding < ENCODING_COUNT)
            traits |= by_encoding[message.sprite.encoding];
    }
    return traits;
}

void mutant_survey(Mutant *mutant)
{
    mutant->traits = traits_of(buffer_bytes(&mutant->bytes));
    Pictures pictures = {sprite_reader(buffer_bytes(&mutant->bytes), DIALECT_V1)};
    while (mutant->valid && next_picture(&pictures))
        PUSH(mutant->crcs, libdeflate_crc32(0, pictures.image.rgba.data, pictures.image.rgba.size));
    sprite_set_clear(&pictures.sprites);
    image_free(&pictures.image);
}

Image mutant_picture(const Mutant *mutant, size_t index)
{
    assert(index < mutant->crcs.count);
    Pictures pictures = {sprite_reader(buffer_bytes(&mutant->bytes), DIALECT_V1)};
    for (size_t i = 0; i <= index; i++)
        next_picture(&pictures);
    sprite_set_clear(&pictures.sprites);
    return pictures.image;
}
