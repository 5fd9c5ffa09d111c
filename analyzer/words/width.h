/* Text measured in terminal cells. It must already be escaped. */
#pragma once

#include "dissect/base/buffer.h"

enum {
    PAGE_WIDTH = 80,
};

size_t text_width(Bytes text);

/* The longest start of `text` that fits. */
Bytes text_fit(Bytes text, size_t width);

/* Adds `text` padded to `width`. What is too long ends in "..". */
void add_left(Buffer *out, Bytes text, size_t width);

/* Adds `text` after padding. It is never cut. */
void add_right(Buffer *out, Bytes text, size_t width);

/* Adds `text` as lines of at most `width` that are broken at spaces. The line so far is `indent`
 * wide, and later ones are indented as much. */
void add_wrapped(Buffer *out, Bytes text, size_t indent, size_t width);

/* Adds a bar of up to `width` cells, without padding. It is '#' outside UTF-8 locales. */
void add_bar(Buffer *out, uint64_t part, uint64_t all, size_t width);
