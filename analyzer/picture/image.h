/* Pictures in straight RGBA. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

typedef struct {
    uint32_t width, height;
    Buffer rgba;
} Image;

/* An image's pixels from `first` up to `end`, along one axis. */
typedef struct {
    uint32_t first, end;
} Span;

typedef struct {
    Span across, down;
} Area;

static inline uint64_t area_pixels(Area area)
{
    return (uint64_t)(area.across.end - area.across.first) * (area.down.end - area.down.first);
}

/* All transparent. */
Image image_new(uint32_t width, uint32_t height);
void image_free(Image *image);

/* The first adds nothing if libpng refuses the picture, and the second then says so. */
void image_encode_png(const Image *image, Buffer *out);
bool png_file_write(const char *path, Bytes png, Error *error);

bool image_write_png(const Image *image, const char *path, Error *error);
