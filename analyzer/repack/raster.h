/* Passes over the RGBA of one picture. */
#pragma once

#include "dissect/base/buffer.h"

/* Returns the number of colours, or 0 above REPACK_COUNTED_COLORS. Up to 256, adds them to
 * `palette` in order of first appearance, and each pixel's index to `indices`. */
uint32_t raster_index(Bytes rgba, Buffer *indices, Buffer *palette);

/* The side of the largest squares of one colour that tile the picture. */
unsigned raster_upscale(Bytes rgba, unsigned width, unsigned height);
