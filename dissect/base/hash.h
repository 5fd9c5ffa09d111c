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

static inline bool digest_equal(Digest a, Digest b)
{
    return a.low == b.low && a.high == b.high;
}
