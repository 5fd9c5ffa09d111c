/* Sprites that wait to become PNG files, so that a crew can decode and compress them side by side.
 */
#pragma once

#include "analyzer/picture/sprite.h"
#include "dissect/base/crew.h"
#include "dissect/base/text.h"

typedef struct {
    Sprite *sprite;
    Phrase name;
    /* Once it is made. */
    bool is_decoded;
    Buffer png; /* empty if libpng refused it */
    uint32_t rgba_crc32;
} PngOrder;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(PngOrder) orders;
    uint64_t pixels;
} PngBatch;

/* `inflated` is that of the sprite's message. Returns whether the batch is now full. */
bool png_batch_add(PngBatch *batch, Sprite *sprite, const uint8_t *inflated, Phrase name);
void png_batch_make(PngBatch *batch, const Crew *crew);
void png_batch_clear(PngBatch *batch);
