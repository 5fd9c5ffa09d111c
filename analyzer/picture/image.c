#include "analyzer/picture/image.h"

#include <png.h>

#include "analyzer/os/files.h"

Image image_new(uint32_t width, uint32_t height)
{
    Image image = {.width = width, .height = height};
    buffer_fill(&image.rgba, 0, (size_t)width * height * 4);
    return image;
}

void image_free(Image *image)
{
    buffer_free(&image->rgba);
    *image = (Image){};
}

void image_encode_png(const Image *image, Buffer *out)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    if (png_image_write_to_memory(&png, buffer_room(out, size), &size, 0, image->rgba.data, 0,
                                  nullptr))
        out->size += size;
}

bool png_file_write(const char *path, Bytes png, Error *error)
{
    if (png.size == 0)
        return fail(error, "cannot write %s: libpng refuses the picture", path);
    return file_write(path, png, error);
}

bool image_write_png(const Image *image, const char *path, Error *error)
{
    Buffer png = {};
    image_encode_png(image, &png);
    bool written = png_file_write(path, buffer_bytes(&png), error);
    buffer_free(&png);
    return written;
}
