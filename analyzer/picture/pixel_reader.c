#include "analyzer/picture/pixel_reader.h"

#include "dissect/protocols/sprite/pixels.h"

enum {
    PIECE_PIXELS = 65536,
};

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
    const SpriteDefinition *streamed = root ? &root->definition : definition;
    if (has_stream && reader.left > PIECE_PIXELS && !streamed->inflated) {
        reader.decoder = decoder_new(CODEC_ZLIB, allowance);
    } else if (has_stream) {
        reader.rest = pixels_inflate(streamed, &reader.inflated);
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
