/* Text from the wire, laid out for reading. */
#pragma once

#include "dissect/base/buffer.h"

/* Adds escaped lines of at most `width` cells. JSON that ends the text is indented. */
void add_readable(Buffer *out, Bytes text, int width);
