/* The network interfaces that can be captured on. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

/* Adds a line for each. */
bool interfaces_list(Buffer *out, Error *error);
