/* Whether two sprites have the same pixels. */
#pragma once

#include "analyzer/picture/pixel_facts.h"
#include "dissect/base/allowance.h"
#include "dissect/base/crew.h"
#include "dissect/base/table.h"

typedef enum {
    PIXELS_SAME,
    PIXELS_DIFFER,
    PIXELS_UNKNOWN, /* the allowance did not cover it */
} PixelMatch;

typedef struct {
    Allowance *allowance;
    Table pairings;
} PixelMatcher;

/* `allowance` may be null. */
PixelMatcher pixel_matcher_new(Allowance *allowance);
void pixel_matcher_free(PixelMatcher *matcher);

/* Sprites without pixels are the same only if they were sent the same. */
PixelMatch pixel_match(PixelMatcher *matcher, const Sprite *a, const Sprite *b);

/* The same without decoding, where their facts tell. Either's may be zeroed. */
PixelMatch pixel_match_by_facts(PixelMatcher *matcher, const Sprite *a, const PixelFacts *of_a,
                                const Sprite *b, const PixelFacts *of_b);

typedef struct {
    const Sprite *a, *b;
    PixelMatch match;
} SpritePair;

/* Sets the `match` of each. The crew takes the small ones. */
void pixel_match_all(PixelMatcher *matcher, const Crew *crew, SpritePair *pairs, size_t count);
