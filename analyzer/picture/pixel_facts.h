/* The colour count, CRC-32 and digest of a sprite's pixels, worked out once for each distinct
 * payload. */
#pragma once

#include "analyzer/picture/sprite.h"
#include "dissect/base/allowance.h"
#include "dissect/base/crew.h"

typedef struct {
    uint32_t colors;
    uint32_t crc32;
    Digest digest; /* within one cache. Zeroed for a swap of a large plane, which is not expanded */
} PixelFacts;

typedef struct FactCache FactCache;

FactCache *fact_cache_new(Brake brake);
void fact_cache_free(FactCache *cache);

/* False for a sprite without pixels, and once the brake is pulled. `facts` then stay as they are.
 */
bool pixel_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts);

/* Works out the facts of a few sprites side by side, so that pixel_facts() then knows them. */
void pixel_facts_prepare(FactCache *cache, const Crew *crew, Sprite *const *sprites, size_t count);
