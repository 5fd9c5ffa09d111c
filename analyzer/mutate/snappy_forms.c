/* Snappy blocks that are damaged, or written as no usual encoder writes them. */
#include <inttypes.h>

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/mutate/forge.h"

enum {
    SHORT_LITERAL = 60,
    FLIPS = 4,
};

static void emit_block(Forge *forge, Buffer *block, const char *mutation)
{
    forge_add_sprite(forge, forge->sprite.id, ENCODING_SNAPPY, buffer_bytes(block));
    forge_emit(forge, "%s", mutation);
    block->size = 0;
}

void snappy_add_length(Buffer *block, uint64_t length)
{
    for (; length >= 0x80; length >>= 7)
        buffer_add_byte(block, (uint8_t)(length | 0x80));
    buffer_add_byte(block, (uint8_t)length);
}

void snappy_add_literal(Buffer *block, Bytes bytes, size_t length_size)
{
    buffer_add_byte(
        block, (uint8_t)((length_size ? SHORT_LITERAL - 1 + length_size : bytes.size - 1) << 2));
    buffer_add_le(block, bytes.size - 1, length_size);
    buffer_add(block, bytes);
}

void snappy_add_copy(Buffer *block, unsigned size, uint32_t offset, size_t offset_size)
{
    if (offset_size == 1)
        buffer_add_byte(block, (uint8_t)(offset >> 8 << 5 | (size - 4) << 2 | 1));
    else
        buffer_add_byte(block, (uint8_t)((size - 1) << 2 | (offset_size == 2 ? 2 : 3)));
    buffer_add_le(block, offset, offset_size);
}

/* A pixel, a copy of two more, and the rest. */
static void add_with_copy(Buffer *block, Bytes rgba, size_t offset_size, uint32_t offset)
{
    snappy_add_length(block, rgba.size);
    snappy_add_literal(block, bytes_head(rgba, 4), 0);
    snappy_add_copy(block, 8, offset, offset_size);
    snappy_add_literal(block, bytes_skip(rgba, 12), 2);
}

static void vary_elements(Forge *forge, Buffer *block)
{
    static const struct {
        size_t offset_size;
        uint32_t offset;
        const char *mutation;
    } copies[] = {
        {1, 4, "snappy overlap: a copy that reads what it writes"},
        {2, 1, "snappy overlap: a copy from one byte back"},
        {4, 4, "snappy far copy: an offset in four bytes"},
        {2, 0, "snappy copy: an offset of 0"},
        {1, 5, "snappy copy: from one byte before the start"},
        {4, UINT32_MAX, "snappy copy: from 4 GiB before the start"},
    };
    Bytes rgba = buffer_bytes(&forge->rgba);
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        add_with_copy(block, rgba, copies[i].offset_size, copies[i].offset);
        emit_block(forge, block, copies[i].mutation);
    }
    for (size_t length_size = 2; length_size <= 4; length_size++) {
        snappy_add_length(block, rgba.size);
        snappy_add_literal(block, rgba, length_size);
        emit_block(forge, block,
                   phrase("snappy literal: its length in %zu bytes", length_size).text);
    }
}

static void vary_lengths(Forge *forge, Buffer *block)
{
    Bytes rgba = buffer_bytes(&forge->rgba);
    const uint64_t declared[] = {0,         rgba.size - 1, rgba.size + 1,
                                 INT32_MAX, UINT32_MAX,    ((uint64_t)1 << 32) + rgba.size};
    for (size_t i = 0; i < COUNT_OF(declared); i++) {
        snappy_add_length(block, declared[i]);
        snappy_add_literal(block, rgba, 2);
        emit_block(
            forge, block,
            phrase("snappy length: declares %" PRIu64 " of %zu bytes", declared[i], rgba.size)
                .text);
    }
    snappy_add_length(block, rgba.size);
    snappy_add_literal(block, bytes_skip(rgba, 1), 2);
    emit_block(forge, block, "snappy content: one byte fewer than it declares");
    encode_snappy(block, rgba);
    snappy_add_literal(block, LITERAL("x"), 0);
    emit_block(forge, block, "snappy content: one byte more than it declares");
    encode_snappy(block, bytes_skip(rgba, 4));
    emit_block(forge, block, "under snappy: one pixel too few");
    encode_snappy(block, buffer_bytes(&forge->plane));
    emit_block(forge, block, "under snappy: one byte a pixel");
}

void forge_snappy_forms(Forge *forge)
{
    Buffer block = {};
    vary_elements(forge, &block);
    vary_lengths(forge, &block);
    encode_snappy(&block, buffer_bytes(&forge->rgba));
    block.size--;
    emit_block(forge, &block, "snappy cut: its last byte is missing");
    buffer_add(&block, buffer_bytes(&forge->rgba));
    emit_block(forge, &block, "snappy absent: the RGBA as it is");
    for (int i = 0; i < FLIPS; i++) {
        encode_snappy(&block, buffer_bytes(&forge->rgba));
        size_t at = forge_random(forge, block.size);
        block.data[at] ^= (uint8_t)(1U << forge_random(forge, 8));
        emit_block(forge, &block, phrase("snappy damage: a bit of byte %zu is flipped", at).text);
    }
    buffer_free(&block);
}
