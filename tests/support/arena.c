#include "tests/support/arena.h"

#include <zlib.h>

#include "dissect/base/text.h"

typedef struct {
    void *memory;
    void (*release)(void *memory);
} Owned;

static ARRAY(Owned) owned;
static uint64_t dice;

void *arena_adopt(void *memory, void (*release)(void *memory))
{
    PUSH(owned, (Owned){memory, release});
    return memory;
}

static void release_buffer(void *buffer)
{
    buffer_free(buffer);
    free(buffer);
}

Buffer *arena_buffer()
{
    return arena_adopt(NEW(Buffer), release_buffer);
}

void arena_clear()
{
    for (; owned.count; owned.count--)
        LAST(owned).release(LAST(owned).memory);
}

void dice_seed(uint64_t seed)
{
    dice = seed;
}

/* SplitMix64. */
uint32_t dice_below(size_t bound)
{
    uint64_t mixed = dice += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((mixed ^ mixed >> 31) % GREATER(bound, 1));
}

Bytes dice_bytes(size_t size)
{
    Buffer *out = arena_buffer();
    while (out->size < size)
        buffer_add_byte(out, (uint8_t)dice_below(256));
    return buffer_bytes(out);
}

Bytes make_joined(const Bytes *parts, size_t count)
{
    Buffer *out = arena_buffer();
    for (size_t i = 0; i < count; i++)
        buffer_add(out, parts[i]);
    return buffer_bytes(out);
}

Bytes make_repeated(Bytes part, size_t count)
{
    Buffer *out = arena_buffer();
    while (count--)
        buffer_add(out, part);
    return buffer_bytes(out);
}

Bytes make_zeros(size_t size)
{
    return bytes_of(arena_adopt(memory_zeroed(size + 1, 1), free), size);
}

Bytes make_text(const char *format, ...)
{
    Buffer *out = arena_buffer();
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(out, format, arguments);
    va_end(arguments);
    return buffer_bytes(out);
}

Bytes make_le(uint64_t value, size_t size)
{
    Buffer *out = arena_buffer();
    buffer_add_le(out, value, size);
    return buffer_bytes(out);
}

Bytes make_be(uint64_t value, size_t size)
{
    Buffer *out = arena_buffer();
    buffer_add_be(out, value, size);
    return buffer_bytes(out);
}

Bytes make_hex(const char *digits)
{
    Buffer *out = arena_buffer();
    for (Bytes rest = bytes_of_text(digits); rest.size;)
        if (!text_decode_hex(out, bytes_split(&rest, ' ')))
            abort();
    return buffer_bytes(out);
}

Bytes make_flipped(Bytes bytes, size_t at, uint8_t flip)
{
    uint8_t *copy = arena_adopt(memory_copy(bytes), free);
    copy[at] ^= flip;
    return bytes_of(copy, bytes.size);
}

Bytes make_deflated(Bytes bytes, int window_bits)
{
    z_stream zlib = {.next_in = bytes.data, .avail_in = (uInt)bytes.size};
    deflateInit2(&zlib, Z_BEST_SPEED, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    Buffer *out = arena_buffer();
    zlib.avail_out = (uInt)deflateBound(&zlib, bytes.size);
    zlib.next_out = buffer_room(out, zlib.avail_out);
    deflate(&zlib, Z_FINISH);
    out->size = zlib.total_out;
    deflateEnd(&zlib);
    return buffer_bytes(out);
}
