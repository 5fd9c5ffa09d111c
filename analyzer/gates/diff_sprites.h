/* Pairs the sprites of two inits, and says how each has changed. For diff_inits(). */
#pragma once

#include "analyzer/gates/diff.h"
#include "analyzer/gates/init_content.h"
#include "analyzer/picture/pixel_match.h"

/* What serves every endpoint. */
typedef struct {
    const char *const *ignored; /* globs of labels */
    size_t ignored_count;
    FactCache *facts;
    PixelMatcher matcher;
    Crew crew;
} SpriteComparer;

/* Adds the sprites' items and counts to `diff`. */
void diff_sprites(SpriteComparer *comparer, const InitContent *old, const InitContent *new,
                  EndpointDiff *diff);
