/* Memory for tests. Whatever the builders return lasts until arena_clear(). */
#pragma once

#include "dissect/base/buffer.h"

void *arena_adopt(void *memory, void (*release)(void *memory));
Buffer *arena_buffer();
void arena_clear();

/* Seeded random numbers, the same on every machine. */
void dice_seed(uint64_t seed);
uint32_t dice_below(size_t bound);
Bytes dice_bytes(size_t size);

#define JOIN(...) \
    make_joined((Bytes[]){__VA_ARGS__}, sizeof((Bytes[]){__VA_ARGS__}) / sizeof(Bytes))
Bytes make_joined(const Bytes *parts, size_t count);
Bytes make_repeated(Bytes part, size_t count);
Bytes make_zeros(size_t size);
[[gnu::format(printf, 1, 2)]]
Bytes make_text(const char *format, ...);
Bytes make_le(uint64_t value, size_t size);
Bytes make_be(uint64_t value, size_t size);

/* Spaces are ignored. */
Bytes make_hex(const char *digits);

/* A copy with the bits of `flip` inverted in one byte. */
Bytes make_flipped(Bytes bytes, size_t at, uint8_t flip);

/* `window_bits` is zlib's: 15 for zlib, -15 for raw deflate and 31 for gzip. */
Bytes make_deflated(Bytes bytes, int window_bits);
