/* A borrowed run of bytes, and loads of the integers in one. */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define ROUND_UP(number, step) (((number) + (step) - 1) / (step) * (step))
/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define ALWAYS_INLINE [[gnu::always_inline]] static inline
#define COLD [[gnu::cold, gnu::noinline]]
/* Keeps a loop's registers to itself, or a short and frequent path free of a long one's set-up. */
#define OUT_OF_LINE [[gnu::noinline]]

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

#define NO_BYTES ((Bytes){(const uint8_t *)"", 0})
/* A string literal without its terminator. It may hold zero bytes. */
#define LITERAL(text) ((Bytes){(const uint8_t *)("" text), sizeof(text) - 1})
/* The two arguments of "%.*s". Not for text from the wire, which needs text_escape(). */
#define PRINT_BYTES(bytes) (int)(bytes).size, (const char *)(bytes).data

static inline Bytes bytes_of(const void *data, size_t size)
{
    return (Bytes){data, size};
}

static inline Bytes bytes_of_text(const char *text)
{
    return bytes_of(text, strlen(text));
}

/* The first `count` bytes, or all if there are fewer. */
static inline Bytes bytes_head(Bytes bytes, size_t count)
{
    return (Bytes){bytes.data, LESSER(count, bytes.size)};
}

/* What follows the first `count` bytes. */
static inline Bytes bytes_skip(Bytes bytes, size_t count)
{
    count = LESSER(count, bytes.size);
    return count ? (Bytes){bytes.data + count, bytes.size - count} : bytes;
}

static inline bool bytes_equal(Bytes a, Bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline bool bytes_is(Bytes bytes, const char *text)
{
    return bytes_equal(bytes, bytes_of_text(text));
}

static inline bool bytes_start_with(Bytes bytes, Bytes prefix)
{
    return bytes_equal(bytes_head(bytes, prefix.size), prefix);
}

static inline bool bytes_contain(Bytes bytes, const char *text)
{
    return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

/* Returns what stands before the first `separator` and leaves `rest` after it. */
static inline Bytes bytes_split(Bytes *rest, char separator)
{
    const uint8_t *found = rest->size ? memchr(rest->data, separator, rest->size) : nullptr;
    Bytes part = bytes_head(*rest, found ? (size_t)(found - rest->data) : rest->size);
    *rest = bytes_skip(*rest, part.size + 1);
    return part;
}

static inline uint16_t load_u16le(const uint8_t *p)
{
    return (uint16_t)(p[0] | p[1] << 8);
}

static inline uint32_t load_u32le(const uint8_t *p)
{
    return (uint32_t)p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static inline uint64_t load_u64le(const uint8_t *p)
{
    return load_u32le(p) | (uint64_t)load_u32le(p + 4) << 32;
}

static inline uint16_t load_u16be(const uint8_t *p)
{
    return (uint16_t)(p[0] << 8 | p[1]);
}

static inline uint32_t load_u32be(const uint8_t *p)
{
    return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | (uint32_t)p[3];
}
