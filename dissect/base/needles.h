/* Strings that are looked for all at once, in time that hardly grows with their number. */
#pragma once

#include "dissect/base/buffer.h"

enum {
    /* A match of this many bytes counts even if the needle goes on otherwise. The search then
     * moves past it, so it never compares a long stretch twice. */
    NEEDLE_TELLING_BYTES = 64,
};

typedef struct {
    Bytes bytes;
    size_t telling; /* how many of its first bytes are a match: of itself, or of a shorter needle */
} Needle;

typedef struct {
    uint64_t words[4];
} ByteSet;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(Needle) sorted;
    size_t least_telling, longest;
    ByteSet alphabet, opening_hashes;
} Needles;

/* Copies the needle, which must have at least 4 bytes. */
void needles_add(Needles *needles, Bytes needle);
void needles_free(Needles *needles);

/* The first match of at least `shortest` bytes, as far as any needle agrees with it; or nothing. */
Bytes needles_find(const Needles *needles, Bytes haystack, size_t shortest);
