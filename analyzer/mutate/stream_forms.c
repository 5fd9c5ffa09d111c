/* Long, valid streams that use the far ends of Snappy and deflate (RFC 1951), which usual encoders
 * and small sprites never do. */
#include <zlib.h>

#include "analyzer/mutate/forge.h"
#include "dissect/base/limits.h"

enum {
    WIDTH = 64,
    ROW_BYTES = WIDTH * 4,
    WINDOW_BYTES = 32 * KIB,
    LONGEST_STORED = UINT16_MAX,
    LONGEST_MATCH = 258,
    END_OF_BLOCK = 256,
    ZLIB_HEADER = 0x789c,
};

/* A stream, and what it stands for. */
typedef struct {
    Forge *forge;
    Buffer stream, content;
    uint32_t bits, bit_count;
} Weaver;

static Bytes add_noise(Weaver *weaver, size_t size)
{
    forge_noise(weaver->forge, &weaver->content, size, 256);
    return bytes_skip(buffer_bytes(&weaver->content), weaver->content.size - size);
}

static Bytes fill_last_row(Weaver *weaver)
{
    return add_noise(weaver, ROW_BYTES - weaver->content.size % ROW_BYTES);
}

static void repeat(Weaver *weaver, size_t size, size_t distance)
{
    while (size--)
        buffer_add_byte(&weaver->content, weaver->content.data[weaver->content.size - distance]);
}

/* `head` goes before the stream. */
static void emit(Weaver *weaver, Encoding encoding, Buffer head, const char *mutation)
{
    Forge *forge = weaver->forge;
    buffer_add(&head, buffer_bytes(&weaver->stream));
    forge->sprite.width = encoding == ENCODING_INDEXED ? ROW_BYTES : WIDTH;
    forge->sprite.height = (uint16_t)(weaver->content.size / ROW_BYTES);
    forge_add_sprite(forge, forge->sprite.id, encoding, buffer_bytes(&head));
    forge_emit(forge, "%s in %s", mutation, encoding_name(encoding));
    buffer_free(&head);
}

static void emit_snappy(Weaver *weaver, const char *mutation)
{
    Buffer head = {};
    snappy_add_literal(&weaver->stream, fill_last_row(weaver), 1);
    snappy_add_length(&head, weaver->content.size);
    emit(weaver, ENCODING_SNAPPY, head, mutation);
    weaver->stream.size = weaver->content.size = 0;
}

static void copy(Weaver *weaver, unsigned size, uint32_t offset, size_t offset_size)
{
    snappy_add_copy(&weaver->stream, size, offset, offset_size);
    repeat(weaver, size, offset);
}

static void vary_snappy(Weaver *weaver)
{
    static const uint32_t literals[][2] = {{1, 0},   {60, 0},    {61, 1},    {256, 1},
                                           {257, 2}, {65536, 2}, {65537, 3}, {70000, 4}};
    for (size_t i = 0; i < COUNT_OF(literals); i++)
        snappy_add_literal(&weaver->stream, add_noise(weaver, literals[i][0]), literals[i][1]);
    emit_snappy(weaver, "literals at the ends of each form");
    static const struct {
        uint32_t offset_size, least, most, farthest;
        const char *mutation;
    } copies[] = {{1, 4, 11, 2047, "the farthest short copy"},
                  {2, 1, 64, 65535, "the farthest usual copy"},
                  {4, 1, 64, 70001, "a copy from beyond 64 KiB"}};
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        snappy_add_literal(&weaver->stream, add_noise(weaver, copies[i].farthest), 3);
        for (unsigned size = copies[i].least; size <= copies[i].most; size++) {
            copy(weaver, size, copies[i].farthest, copies[i].offset_size);
            copy(weaver, copies[i].most, size - copies[i].least + 1, copies[i].offset_size);
        }
        emit_snappy(weaver, copies[i].mutation);
    }
}

static void emit_zlib(Weaver *weaver, const char *mutation)
{
    Buffer palette = {};
    buffer_add_byte(&palette, UINT8_MAX);
    forge_noise(weaver->forge, &palette, (size_t)256 * 4, 256);
    emit(weaver, ENCODING_DEFLATE, (Buffer){}, mutation);
    emit(weaver, ENCODING_INDEXED, palette, mutation);
    weaver->stream.size = weaver->content.size = 0;
}

static void put_bits(Weaver *weaver, uint32_t value, uint32_t count)
{
    weaver->bits |= value << weaver->bit_count;
    for (weaver->bit_count += count; weaver->bit_count >= 8; weaver->bit_count -= 8) {
        buffer_add_byte(&weaver->stream, (uint8_t)weaver->bits);
        weaver->bits >>= 8;
    }
}

/* Huffman codes go highest bit first. */
static void put_code(Weaver *weaver, uint32_t code, uint32_t count)
{
    while (count--)
        put_bits(weaver, code >> count & 1, 1);
}

/* Of the fixed codes, from END_OF_BLOCK on. */
static void put_symbol(Weaver *weaver, uint32_t symbol)
{
    if (symbol < 280)
        put_code(weaver, symbol - END_OF_BLOCK, 7);
    else
        put_code(weaver, symbol - 280 + 0xc0, 8);
}

/* Lengths and distances have 2^`group_bits` codes for each number of extra bits. */
static uint32_t extra_bits(uint32_t value, uint32_t group_bits)
{
    return value >> group_bits ? 31 - (uint32_t)__builtin_clz(value) - group_bits : 0;
}

static void put_match(Weaver *weaver, uint32_t size, uint32_t distance)
{
    uint32_t value = size - 3, extra = extra_bits(value, 2);
    put_symbol(weaver, size == LONGEST_MATCH ? 285 : 257 + 4 * extra + (value >> extra));
    if (size < LONGEST_MATCH)
        put_bits(weaver, value & ((1U << extra) - 1), extra);
    value = distance - 1;
    extra = extra_bits(value, 1);
    put_code(weaver, 2 * extra + (value >> extra), 5);
    put_bits(weaver, value & ((1U << extra) - 1), extra);
    repeat(weaver, size, distance);
}

static void put_stored(Weaver *weaver, Bytes bytes, bool is_last)
{
    put_bits(weaver, is_last, 3);
    put_bits(weaver, 0, (8 - weaver->bit_count) % 8);
    buffer_add_le(&weaver->stream, bytes.size | (LONGEST_STORED - bytes.size) << 16, 4);
    buffer_add(&weaver->stream, bytes);
}

static void vary_matches(Weaver *weaver)
{
    buffer_add_be(&weaver->stream, ZLIB_HEADER, 2);
    put_stored(weaver, add_noise(weaver, LONGEST_STORED), false);
    put_bits(weaver, 2, 3); /* a block of fixed codes */
    for (uint32_t size = 3; size <= LONGEST_MATCH; size++)
        put_match(weaver, size, WINDOW_BYTES - (size - 3) % 2 * size);
    for (uint32_t distance = WINDOW_BYTES / 2; distance > 0; distance /= 2) {
        put_match(weaver, 9, distance + distance / 2 + 1);
        put_match(weaver, LONGEST_MATCH, distance);
        put_match(weaver, 9, distance + 1);
    }
    put_symbol(weaver, END_OF_BLOCK);
    put_stored(weaver, fill_last_row(weaver), true);
    buffer_add_be(&weaver->stream, adler32_z(1, weaver->content.data, weaver->content.size), 4);
    emit_zlib(weaver, "every length of match, up to the far end of the window,");
}

/* A block for each `step` bytes of the content. */
static void deflate_in_blocks(Weaver *weaver, int strategy, size_t step)
{
    z_stream z = {};
    if (deflateInit2(&z, 9, Z_DEFLATED, MAX_WBITS, MAX_MEM_LEVEL, strategy) != Z_OK)
        memory_exhausted();
    z.avail_out = (uInt)(weaver->content.size * 2 + KIB);
    z.next_out = buffer_room(&weaver->stream, z.avail_out);
    for (Bytes rest = buffer_bytes(&weaver->content); rest.size; rest = bytes_skip(rest, step)) {
        z.next_in = rest.data;
        z.avail_in = (uInt)LESSER(rest.size, step);
        deflate(&z, rest.size > step ? Z_BLOCK : Z_FINISH);
    }
    weaver->stream.size = z.total_out;
    deflateEnd(&z);
}

static void vary_blocks(Weaver *weaver)
{
    for (unsigned row = 0; row < 300; row++)
        forge_noise(weaver->forge, &weaver->content, ROW_BYTES, 1U << row % 9);
    deflate_in_blocks(weaver, Z_DEFAULT_STRATEGY, ROW_BYTES);
    emit_zlib(weaver, "hundreds of blocks of every type");
    /* Counts that grow as Fibonacci's numbers make the deepest Huffman tree. */
    for (size_t count = 1, before = 1, byte = 0; byte < 19;
         byte++, count += before, before = count - before)
        buffer_fill(&weaver->content, (uint8_t)(byte * 14), count);
    buffer_fill(&weaver->content, 18 * 14, ROW_BYTES - weaver->content.size % ROW_BYTES);
    deflate_in_blocks(weaver, Z_HUFFMAN_ONLY, weaver->content.size);
    emit_zlib(weaver, "Huffman codes of 15 bits");
}

void forge_stream_forms(Forge *forge)
{
    SpriteDefinition usual = forge->sprite;
    Weaver weaver = {forge};
    vary_snappy(&weaver);
    vary_matches(&weaver);
    vary_blocks(&weaver);
    buffer_free(&weaver.stream);
    buffer_free(&weaver.content);
    forge->sprite = usual;
}
