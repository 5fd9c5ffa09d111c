/* The bounds-checked reader under every dissector.
 *
 * A read past the end yields zeros and sets `overrun`, which stays set. A parser therefore reads a
 * whole record and checks once.
 */
#pragma once

#include "dissect/base/bytes.h"

typedef struct {
    const uint8_t *at;
    size_t left;
    bool overrun;
} Cursor;

ALWAYS_INLINE Cursor cursor_of(Bytes bytes)
{
    return (Cursor){bytes.data, bytes.size, false};
}

ALWAYS_INLINE Bytes cursor_rest(const Cursor *cursor)
{
    return (Bytes){cursor->at, cursor->left};
}

/* Returns no bytes on an overrun. */
ALWAYS_INLINE Bytes cursor_bytes(Cursor *cursor, size_t count)
{
    if (__builtin_expect(count > cursor->left, 0)) {
        cursor->overrun = true;
        cursor->left = 0;
        return NO_BYTES;
    }
    Bytes taken = {cursor->at, count};
    if (count)
        cursor->at += count;
    cursor->left -= count;
    return taken;
}

ALWAYS_INLINE void cursor_skip(Cursor *cursor, size_t count)
{
    (void)cursor_bytes(cursor, count);
}

/* A reader of the next `count` bytes alone. */
ALWAYS_INLINE Cursor cursor_part(Cursor *cursor, size_t count)
{
    Cursor part = cursor_of(cursor_bytes(cursor, count));
    part.overrun = cursor->overrun;
    return part;
}

ALWAYS_INLINE uint8_t cursor_u8(Cursor *cursor)
{
    Bytes bytes = cursor_bytes(cursor, 1);
    return bytes.size ? bytes.data[0] : 0;
}

ALWAYS_INLINE uint16_t cursor_u16le(Cursor *cursor)
{
    Bytes bytes = cursor_bytes(cursor, 2);
    return bytes.size == 2 ? load_u16le(bytes.data) : 0;
}

ALWAYS_INLINE uint32_t cursor_u32le(Cursor *cursor)
{
    Bytes bytes = cursor_bytes(cursor, 4);
    return bytes.size == 4 ? load_u32le(bytes.data) : 0;
}

ALWAYS_INLINE uint16_t cursor_u16be(Cursor *cursor)
{
    Bytes bytes = cursor_bytes(cursor, 2);
    return bytes.size == 2 ? load_u16be(bytes.data) : 0;
}

ALWAYS_INLINE uint32_t cursor_u32be(Cursor *cursor)
{
    Bytes bytes = cursor_bytes(cursor, 4);
    return bytes.size == 4 ? load_u32be(bytes.data) : 0;
}

ALWAYS_INLINE uint64_t cursor_u64be(Cursor *cursor)
{
    uint64_t high = cursor_u32be(cursor);
    return high << 32 | cursor_u32be(cursor);
}

/* LEB128 of at most five bytes. A result above UINT32_MAX means that it was too long. */
ALWAYS_INLINE uint64_t cursor_varint(Cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 35; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    return UINT64_MAX;
}

ALWAYS_INLINE int64_t unzigzag(uint64_t value)
{
    return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}

/* QUIC's variable-length integer (RFC 9000, section 16), which HTTP/3 uses too. */
ALWAYS_INLINE uint64_t cursor_quic_integer(Cursor *cursor)
{
    uint8_t first = cursor_u8(cursor);
    uint64_t value = first & 0x3fU;
    for (unsigned more = (1U << (first >> 6)) - 1; more > 0; more--)
        value = value << 8 | cursor_u8(cursor);
    return value;
}
