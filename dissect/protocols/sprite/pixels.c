#include "dissect/protocols/sprite/pixels.h"

#include <libdeflate.h>
#include <snappy-c.h>

#include "dissect/codec/snappy_check.h"

enum {
    MOST_DEFLATE_RATIO = 1032,
};

static void condemn(PayloadVerdict *verdict, FindingCode fault, Phrase why)
{
    verdict->fault = fault;
    verdict->why = why;
}

static void check_snappy(Bytes block, size_t expected, PayloadVerdict *verdict)
{
    size_t declared;
    if (snappy_uncompressed_length((const char *)block.data, block.size, &declared) != SNAPPY_OK)
        condemn(verdict, FINDING_SPRITE_BAD_SNAPPY,
                phrase("expected a Snappy block, but its length cannot be read"));
    else if (declared != expected)
        condemn(verdict, FINDING_SPRITE_SIZE_MISMATCH,
                phrase("expected %zu bytes of RGBA, but the Snappy block declares %zu", expected,
                       declared));
    else if (!snappy_block_decodes_to(block, declared))
        condemn(verdict, FINDING_SPRITE_BAD_SNAPPY,
                phrase("the Snappy block of %zu bytes does not decode to the %zu that it declares",
                       block.size, declared));
}

static uint8_t highest_byte(Bytes bytes, uint8_t highest)
{
    for (size_t i = 0; i < bytes.size; i++)
        highest = GREATER(highest, bytes.data[i]);
    return highest;
}

static Phrase zlib_complaint(const Decoder *zlib, Bytes stream)
{
    if (codec_by_magic(stream) == CODEC_GZIP)
        return phrase("expected a zlib stream, found gzip");
    if (stream.size >= 2 && load_u16be(stream.data) % 31 != 0)
        return phrase("expected a zlib header, found %02x %02x (raw deflate has none)",
                      stream.data[0], stream.data[1]);
    return phrase("zlib refuses the stream: %s", decoder_error(zlib));
}

/* Inflates through a small buffer, and stops one byte past `expected`. */
static void check_zlib(PixelJudge *judge, Bytes stream, size_t expected, bool is_plane,
                       PayloadVerdict *verdict)
{
    if (!judge->zlib)
        judge->zlib = decoder_new(CODEC_ZLIB, judge->allowance);
    decoder_restart(judge->zlib, false);
    Bytes rest = stream;
    size_t total = 0, step;
    DecodeStatus status;
    do {
        step = LESSER(expected + 1 - total, (size_t)JUDGED_AT_ONCE);
        judge->scratch.size = 0;
        status = decoder_run(judge->zlib, &rest, &judge->scratch, step);
        total += judge->scratch.size;
        if (is_plane)
            verdict->highest_index =
                highest_byte(buffer_bytes(&judge->scratch), verdict->highest_index);
    } while (status == DECODE_MORE && judge->scratch.size == step && total <= expected);

    const char *unit = is_plane ? "indices" : "bytes of RGBA";
    if (status == DECODE_REFUSED)
        condemn(verdict, FINDING_LIMIT_INFLATION,
                phrase("it is not checked: %s", allowance_refusal(judge->allowance)));
    else if (total > expected)
        condemn(verdict, FINDING_SPRITE_SIZE_MISMATCH,
                phrase("expected %zu %s, but the stream holds more", expected, unit));
    else if (status != DECODE_END)
        condemn(verdict, FINDING_SPRITE_BAD_ZLIB, zlib_complaint(judge->zlib, stream));
    else if (total < expected)
        condemn(verdict, FINDING_SPRITE_SIZE_MISMATCH,
                phrase("expected %zu %s, but the stream holds %zu", expected, unit, total));
    else if (rest.size)
        condemn(
            verdict, FINDING_SPRITE_BAD_ZLIB,
            phrase("expected the payload to end with the Adler-32, but it goes on for %zu byte%s",
                   rest.size, plural(rest.size)));
}

static void check_indexed(PixelJudge *judge, const SpriteDefinition *sprite,
                          PayloadVerdict *verdict)
{
    PalettePayload parts;
    if (!sprite_read_palette(sprite, &parts)) {
        condemn(verdict, FINDING_SPRITE_PALETTE_TRUNCATED,
                phrase("expected %zu bytes for a palette of %zu, but the payload has %zu",
                       1 + parts.colors * 4, parts.colors, sprite->payload.size));
        return;
    }
    check_zlib(judge, parts.rest, (size_t)sprite_pixel_count(sprite), true, verdict);
    if (verdict->fault == FINDING_NONE && verdict->highest_index >= parts.colors)
        condemn(
            verdict, FINDING_SPRITE_INDEX_OUT_OF_RANGE,
            phrase("expected indices below %zu, found %u", parts.colors, verdict->highest_index));
}

void pixels_judge(PixelJudge *judge, const SpriteDefinition *sprite, PayloadVerdict *verdict)
{
    verdict->fault = FINDING_NONE;
    verdict->highest_index = 0;
    if (sprite->encoding == ENCODING_SNAPPY)
        check_snappy(sprite->payload, (size_t)sprite_raw_bytes(sprite), verdict);
    else if (sprite->encoding == ENCODING_DEFLATE)
        check_zlib(judge, sprite->payload, (size_t)sprite_raw_bytes(sprite), false, verdict);
    else
        check_indexed(judge, sprite, verdict);
}

void pixel_judge_free(PixelJudge *judge)
{
    decoder_free(judge->zlib);
    buffer_free(&judge->scratch);
}

/* zlib has judged the stream, and libdeflate is three times as fast. That needs all its room at
 * once, which a declared size alone does not get. */
static bool inflate_quickly(Bytes stream, size_t size, Buffer *out)
{
    if (size / MOST_DEFLATE_RATIO > stream.size)
        return false;
    struct libdeflate_decompressor *inflater = memory_checked(libdeflate_alloc_decompressor());
    if (libdeflate_zlib_decompress(inflater, stream.data, stream.size, buffer_room(out, size), size,
                                   nullptr) == LIBDEFLATE_SUCCESS)
        out->size = size;
    libdeflate_free_decompressor(inflater);
    return out->size == size;
}

Bytes pixels_inflate(const SpriteDefinition *sprite, Buffer *scratch)
{
    size_t size = (size_t)sprite_inflated_bytes(sprite);
    if (sprite->inflated)
        return bytes_of(sprite->inflated, size);
    PalettePayload parts = {.rest = sprite->payload};
    scratch->size = 0;
    if (sprite->encoding == ENCODING_INDEXED && !sprite_read_palette(sprite, &parts))
        return NO_BYTES;
    /* The two do not judge every stream alike. */
    bool is_whole =
        inflate_quickly(parts.rest, size, scratch) ||
        (decode_whole(CODEC_ZLIB, &parts.rest, scratch, size + 1, nullptr) == DECODE_END &&
         scratch->size == size);
    return is_whole ? buffer_bytes(scratch) : NO_BYTES;
}

static bool inflate_into(const SpriteDefinition *sprite, Buffer *out)
{
    Bytes content = pixels_inflate(sprite, out);
    if (sprite->inflated) {
        out->size = 0;
        buffer_add(out, content);
    }
    return content.size > 0;
}

/* Transparent, then the 16 colours of PICO-8 in Bitworld's order, which is not PICO-8's own. */
static const uint8_t pico8[17][4] = {
    {0, 0, 0, 0},         {0, 0, 0, 255},       {194, 195, 199, 255}, {255, 241, 232, 255},
    {255, 0, 77, 255},    {255, 119, 168, 255}, {95, 87, 79, 255},    {171, 82, 54, 255},
    {255, 163, 0, 255},   {255, 236, 39, 255},  {126, 37, 83, 255},   {0, 135, 81, 255},
    {0, 228, 54, 255},    {29, 43, 83, 255},    {131, 118, 156, 255}, {41, 173, 255, 255},
    {255, 204, 170, 255},
};

static bool decode_snappy(Bytes block, size_t size, Buffer *rgba)
{
    /* Checked first, so that a declared size alone takes no memory. */
    PayloadVerdict verdict = {.fault = FINDING_NONE};
    check_snappy(block, size, &verdict);
    rgba->size = 0;
    if (verdict.fault != FINDING_NONE ||
        snappy_uncompress((const char *)block.data, block.size, (char *)buffer_room(rgba, size),
                          &size) != SNAPPY_OK)
        return false;
    rgba->size = size;
    return true;
}

bool pixels_decode_rgba(const SpriteDefinition *sprite, Buffer *rgba)
{
    size_t size = (size_t)sprite_raw_bytes(sprite);
    if (sprite->encoding == ENCODING_SNAPPY)
        return decode_snappy(sprite->payload, size, rgba);
    if (sprite->encoding == ENCODING_DEFLATE)
        return inflate_into(sprite, rgba);
    pixels_apply_palette(sprite->payload, bytes_of(pico8, sizeof pico8), rgba);
    return sprite->encoding == ENCODING_PICO8;
}

bool pixels_decode_plane(const SpriteDefinition *sprite, Buffer *plane)
{
    assert(sprite->encoding == ENCODING_INDEXED);
    return inflate_into(sprite, plane);
}

void pixels_apply_palette(Bytes plane, Bytes palette, Buffer *rgba)
{
    uint32_t colors[256] = {};
    memcpy(colors, palette.data, LESSER(palette.size, sizeof colors));
    rgba->size = 0;
    uint8_t *out = buffer_room(rgba, plane.size * 4);
    const uint8_t *index = plane.data, *end = index + plane.size;
    for (; end - index >= 4; index += 4, out += 16)
        memcpy(out,
               (uint32_t[]){colors[index[0]], colors[index[1]], colors[index[2]], colors[index[3]]},
               16);
    for (; index < end; index++, out += 4)
        memcpy(out, &colors[*index], 4);
    rgba->size = plane.size * 4;
}

void pixels_decode_screen(Bytes screen, Buffer *rgba)
{
    uint8_t plane[SCREEN_SIDE * SCREEN_SIDE] = {};
    for (size_t i = 0; i < LESSER(screen.size, (size_t)SCREEN_BYTES); i++) {
        plane[2 * i] = screen.data[i] & 0xf;
        plane[2 * i + 1] = screen.data[i] >> 4;
    }
    pixels_apply_palette(bytes_of(plane, sizeof plane), bytes_of(&pico8[1], sizeof pico8 - 4),
                         rgba);
}
