/* Why something could not be done, in words for the user. */
#pragma once

#include "dissect/base/bytes.h"

typedef struct {
    char text[1024];
} Error;

/* Sets the text and returns false. */
[[gnu::format(printf, 2, 3)]]
bool fail(Error *error, const char *format, ...);
