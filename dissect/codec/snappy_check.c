#include "dissect/codec/snappy_check.h"

#include "dissect/base/cursor.h"

enum {
    KIND_BITS = 3,
    KIND_LITERAL = 0,
    KIND_NEAR_COPY = 1,
    KIND_COPY = 2,
    /* A longer literal has its length after the tag. */
    LONGEST_SHORT_LITERAL = 60,
    LONGEST_COPY = 64,
    COPY_BYTES = 3,
    /* Those from here on are of long literals and the longest copies. */
    FIRST_LONG_TAG = LONGEST_SHORT_LITERAL << 2,
    LONGEST_COPY_TAG = (LONGEST_COPY - 1) << 2 | KIND_COPY,
};

/* What a tag says by itself. A literal gets a distance of 1, which is in reach of any but the
 * first. */
typedef struct {
    uint8_t length;
    bool is_common;
    uint16_t distance;
} Element;

/* clang-format off */
/* A literal, and copies whose distance takes 1, 2 and 4 bytes. */
#define FOUR_TAGS(tag)                              \
    {((tag) >> 2) + 1, (tag) < FIRST_LONG_TAG, 1},  \
    {((tag) >> 2 & 7) + 4, true, (tag) >> 5 << 8},  \
    {((tag) >> 2) + 1, (tag) < FIRST_LONG_TAG},     \
    {((tag) >> 2) + 1}
/* clang-format on */
#define SIXTEEN_TAGS(tag) \
    FOUR_TAGS(tag), FOUR_TAGS((tag) + 4), FOUR_TAGS((tag) + 8), FOUR_TAGS((tag) + 12)
#define QUARTER(tag) \
    SIXTEEN_TAGS(tag), SIXTEEN_TAGS((tag) + 16), SIXTEEN_TAGS((tag) + 32), SIXTEEN_TAGS((tag) + 48)

static const Element elements[256] = {QUARTER(0), QUARTER(64), QUARTER(128), QUARTER(192)};

typedef struct {
    size_t at;
    uint64_t made;
    int64_t slack; /* below 0 once there is a fault */
} Walk;

/* A distance of 0 wraps around, and so is as much out of reach as one from before the start. */
ALWAYS_INLINE void check_reach(Walk *walk, uint32_t distance)
{
    walk->slack |= (int64_t)walk->made - 1 - (int64_t)(distance - 1);
}

/* Which kind comes next cannot be predicted, so the common ones are taken without a branch. */
ALWAYS_INLINE void take_common_elements(Walk *walk, Bytes block)
{
    static const uint32_t distance_bits[] = {0, 0xff, 0xffff};
    while (walk->at + COPY_BYTES <= block.size) {
        uint32_t tag = block.data[walk->at], kind = tag & KIND_BITS;
        if (!elements[tag].is_common)
            return;
        check_reach(walk, elements[tag].distance +
                              (load_u16le(block.data + walk->at + 1) & distance_bits[kind]));
        walk->made += elements[tag].length;
        size_t follows = kind ? kind : (tag >> 2) + 1;
        walk->at += 1 + follows;
    }
}

ALWAYS_INLINE uint64_t take_literal(Cursor *cursor, uint64_t length)
{
    Bytes extra = cursor_bytes(cursor, (size_t)(length - LESSER(length, LONGEST_SHORT_LITERAL)));
    length = extra.size ? 1 : length;
    for (size_t i = 0; i < extra.size; i++)
        length += (uint64_t)extra.data[i] << 8 * i;
    cursor_skip(cursor, (size_t)LESSER(length, (uint64_t)cursor->left + 1));
    return length;
}

/* Any element, with care for the block's end. */
ALWAYS_INLINE void take_element(Walk *walk, Bytes block)
{
    Cursor cursor = cursor_of(bytes_skip(block, walk->at));
    uint32_t tag = cursor_u8(&cursor), kind = tag & KIND_BITS;
    uint64_t length = elements[tag].length;
    if (kind == KIND_LITERAL)
        length = take_literal(&cursor, length);
    else if (kind == KIND_NEAR_COPY)
        check_reach(walk, (uint32_t)elements[tag].distance + cursor_u8(&cursor));
    else
        check_reach(walk, kind == KIND_COPY ? cursor_u16le(&cursor) : cursor_u32le(&cursor));
    walk->slack |= -(int64_t)cursor.overrun;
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
    Walk walk = {};
    for (bool is_in_length = true; is_in_length && walk.at < block.size; walk.at++)
        is_in_length = block.data[walk.at] & 0x80;
    while (walk.at < block.size && walk.slack >= 0) {
        uint8_t tag = block.data[walk.at];
        take_element(&walk, block);
        if (tag == LONGEST_COPY_TAG && walk.slack >= 0)
            take_repeats(&walk, block);
        take_common_elements(&walk, block);
    }
    return walk.slack >= 0 && walk.at == block.size && walk.made == size;
}
