#include "analyzer/picture/pixel_reader.h"

#include <libdeflate.h>

#include "dissect/protocols/sprite/pixels.h"

enum {
    PIECE_PIXELS = 65536,
};

/* zlib has judged the stream, and libdeflate is three times as fast. */
static Bytes inflate_judged(Bytes stream, size_t size, Buffer *out)
{
    struct libdeflate_decompressor *inflater = memory_checked(libdeflate_alloc_decompressor());
    if (libdeflate_zlib_decompress(inflater, stream.data, stream.size, buffer_room(out, size), size,
                                   NULL) == LIBDEFLATE_SUCCESS)
        out->size = size;
    else /* the two do not judge every stream alike */
        decode_whole(CODEC_ZLIB, &stream, out, size, NULL);
    libdeflate_free_decompressor(inflater);
    return buffer_bytes(out);
}

PixelReader pixel_reader_open(const Sprite *sprite, PixelForm form, Allowance *allowance)
{
    const SpriteDefinition *definition = &sprite->definition;
    const Sprite *root = sprite_plane(sprite);
    PixelReader reader = {.allowance = allowance,
                          .rest = definition->payload,
                          .pixel_size = root ? 1 : 4,
                          .left = sprite_pixel_count(definition)};
    PalettePayload parts;
    if (root && sprite_read_palette(&root->definition, &parts))
        reader.rest = parts.rest;
    if (root && form == READ_RGBA && sprite_read_palette(definition, &parts))
        reader.palette = parts.palette;
    bool has_stream = root || definition->encoding == ENCODING_DEFLATE;
    const uint8_t *inflated = root ? root->definition.inflated : definition->inflated;
    if (inflated) {
        reader.rest = bytes_of(inflated, (size_t)reader.left * reader.pixel_size);
    } else if (has_stream && reader.left > PIECE_PIXELS) {
        reader.decoder = decoder_new(CODEC_ZLIB, allowance);
    } else if (has_stream) {
        reader.rest =
            inflate_judged(reader.rest, (size_t)reader.left * reader.pixel_size, &reader.inflated);
    } else {
        pixels_decode_rgba(definition, &reader.rgba);
        reader.rest = buffer_bytes(&reader.rgba);
    }
    return reader;
}

void pixel_reader_close(PixelReader *reader)
{
    decoder_free(reader->decoder);
    buffer_free(&reader->inflated);
    buffer_free(&reader->rgba);
}

static Bytes take(PixelReader *reader, size_t size)
{
    if (reader->decoder) {
        reader->inflated.size = 0;
        decoder_run(reader->decoder, &reader->rest, &reader->inflated, size);
        return buffer_bytes(&reader->inflated);
    }
    if (!allowance_is_open(reader->allowance))
        return NO_BYTES;
    allowance_spend(reader->allowance, size);
    Bytes piece = bytes_head(reader->rest, size);
    reader->rest = bytes_skip(reader->rest, size);
    return piece;
}

Bytes pixel_reader_next(PixelReader *reader)
{
    size_t pixels = (size_t)LESSER(reader->left, PIECE_PIXELS);
    Bytes piece = pixels ? take(reader, pixels * reader->pixel_size) : NO_BYTES;
    if (pixels == 0 || piece.size < pixels * reader->pixel_size)
        return NO_BYTES;
    reader->left -= pixels;
    if (!reader->palette.size)
        return piece;
    pixels_apply_palette(piece, reader->palette, &reader->rgba);
    return buffer_bytes(&reader->rgba);
}
