/* Patterns for labels. */
#pragma once

#include "dissect/base/bytes.h"

/* `*` is any run of characters, `?` any one, and `\` takes the next literally. */
bool glob_matches(Bytes pattern, Bytes text);
