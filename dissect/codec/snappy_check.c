#include "dissect/codec/snappy_check.h"

#include "dissect/base/cursor.h"

enum {
    KIND_BITS = 3,
    KIND_LITERAL = 0,
    KIND_NEAR_COPY = 1,
    KIND_COPY = 2,
    KIND_FAR_COPY = 3,
    /* A longer literal has its length after the tag. */
    LONGEST_SHORT_LITERAL = 60,
    LONGEST_COPY = 64,
    COPY_BYTES = 3,
    /* Those from here on are of long literals and the longest copies. */
    FIRST_LONG_TAG = LONGEST_SHORT_LITERAL << 2,
    LONGEST_COPY_TAG = (LONGEST_COPY - 1) << 2 | KIND_COPY,
};

typedef struct {
    size_t at;
    uint64_t made;
    bool is_faulty;
} Walk;

ALWAYS_INLINE uint32_t length_in(uint32_t tag)
{
    uint32_t is_near = -(uint32_t)((tag & KIND_BITS) == KIND_NEAR_COPY);
    return (tag >> 2 & ~(is_near & 0x38)) + 1 + (is_near & 3);
}

/* `next` is the two bytes after the tag. A literal gets 1, which is in reach of any but the first.
 */
ALWAYS_INLINE uint32_t distance_in(uint32_t tag, uint32_t next)
{
    static const uint32_t next_bits[] = {0, 0xff, 0xffff}, tag_bits[] = {0, 0x700, 0};
    return (next & next_bits[tag & KIND_BITS]) | (tag << 3 & tag_bits[tag & KIND_BITS]) |
           ((tag & KIND_BITS) == KIND_LITERAL);
}

/* Which kind comes next cannot be predicted, so the common ones are taken without a branch. */
ALWAYS_INLINE void take_common_elements(Walk *walk, Bytes block)
{
    while (walk->at + COPY_BYTES <= block.size) {
        uint32_t tag = block.data[walk->at], kind = tag & KIND_BITS;
        if (tag >= FIRST_LONG_TAG && kind != KIND_NEAR_COPY)
            return;
        if (kind == KIND_FAR_COPY)
            return;
        uint64_t distance = distance_in(tag, load_u16le(block.data + walk->at + 1));
        walk->is_faulty |= distance - 1 >= walk->made;
        walk->made += length_in(tag);
        uint32_t follows = kind ? kind : (tag >> 2) + 1;
        walk->at += 1 + follows;
    }
}

/* Any element, with care for the block's end. */
ALWAYS_INLINE void take_element(Walk *walk, Bytes block)
{
    Cursor cursor = cursor_of(bytes_skip(block, walk->at));
    uint32_t tag = cursor_u8(&cursor), kind = tag & KIND_BITS;
    uint64_t length = length_in(tag);
    if (kind == KIND_LITERAL) {
        Bytes extra =
            cursor_bytes(&cursor, (size_t)(length - LESSER(length, LONGEST_SHORT_LITERAL)));
        length = extra.size ? 1 : length;
        for (size_t i = 0; i < extra.size; i++)
            length += (uint64_t)extra.data[i] << 8 * i;
        cursor_skip(&cursor, (size_t)LESSER(length, block.size));
    } else {
        uint64_t distance =
            kind == KIND_FAR_COPY
                ? cursor_u32le(&cursor)
                : distance_in(tag, kind == KIND_COPY ? cursor_u16le(&cursor) : cursor_u8(&cursor));
        walk->is_faulty |= distance - 1 >= walk->made;
    }
    walk->is_faulty |= cursor.overrun;
    walk->made += length;
    walk->at = block.size - cursor.left;
}

/* Passes over the copies that repeat the one just taken. They are as sound as it is. */
ALWAYS_INLINE void take_repeats(Walk *walk, Bytes block)
{
    size_t end = walk->at;
    uint64_t difference = 0;
    for (; !difference && end + sizeof difference <= block.size; end += sizeof difference)
        difference = load_u64le(block.data + end) ^ load_u64le(block.data + end - COPY_BYTES);
    if (difference)
        end -= sizeof difference - (size_t)__builtin_ctzll(difference) / 8;
    size_t repeats = (end - walk->at) / COPY_BYTES;
    walk->at += repeats * COPY_BYTES;
    walk->made += (uint64_t)repeats * LONGEST_COPY;
}

bool snappy_block_decodes_to(Bytes block, uint64_t size)
{
    Walk walk = {0};
    while (walk.at < block.size && block.data[walk.at++] & 0x80)
        continue;
    while (walk.at < block.size && !walk.is_faulty) {
        uint8_t tag = block.data[walk.at];
        take_element(&walk, block);
        if (tag == LONGEST_COPY_TAG && !walk.is_faulty)
            take_repeats(&walk, block);
        take_common_elements(&walk, block);
    }
    return !walk.is_faulty && walk.at == block.size && walk.made == size;
}
