/* XXH3, which tells payloads apart without keeping them. */
#pragma once

#include "dissect/base/bytes.h"

typedef struct {
    uint64_t low, high;
} Digest;

uint64_t hash_bytes(Bytes bytes, uint64_t seed);
Digest digest_bytes(Bytes bytes, uint64_t seed);

/* A seed that the author of an input cannot know. */
uint64_t hash_random_seed();

/* Fibonacci hashing, to `bits` bits. It has no seed, so it is for tables that a collision cannot
 * slow down much. */
static inline uint32_t hash_number(uint32_t number, unsigned bits)
{
    return number * 0x9e3779b1U >> (32 - bits);
}

static inline bool digest_equal(Digest a, Digest b)
{
    return a.low == b.low && a.high == b.high;
}
