/* A sprite's pixels a piece at a time, so that a huge one takes little memory and can be given up.
 */
#pragma once

#include "analyzer/picture/sprite.h"
#include "dissect/codec/decoder.h"

typedef enum {
    READ_RGBA,
    READ_INDICES, /* of a sprite that has a plane */
} PixelForm;

typedef struct {
    Allowance *allowance;
    Decoder *decoder;  /* null for an encoding that is decoded whole */
    Bytes rest;        /* of the stream, or of the whole */
    Bytes palette;     /* where indices are to become RGBA */
    size_t pixel_size; /* in `rest` once it is inflated */
    uint64_t left;     /* pixels; above 0 after the last piece if it failed or was given up */
    Buffer inflated, rgba;
} PixelReader;

/* The sprite must have pixels. `allowance` may be null. */
PixelReader pixel_reader_open(const Sprite *sprite, PixelForm form, Allowance *allowance);
void pixel_reader_close(PixelReader *reader);

/* Sprites of one size come in the same pieces. A piece lasts until the next, and is empty at the
 * end. */
Bytes pixel_reader_next(PixelReader *reader);
