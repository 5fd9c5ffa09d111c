/* Pictures in straight RGBA. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

typedef struct {
    uint32_t width, height;
    Buffer rgba;
} Image;

/* All transparent. */
Image image_new(uint32_t width, uint32_t height);
void image_free(Image *image);
bool image_write_png(const Image *image, const char *path, Error *error);
