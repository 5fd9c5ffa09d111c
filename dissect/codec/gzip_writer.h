/* Writes gzip (RFC 1952), at one of libdeflate's levels. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/buffer.h"

void gzip_add(Buffer *out, Bytes content, int level);

/* Takes the place of another writer's `size` bytes, so that no figure changes. A smaller result is
 * filled up with a comment. It is larger only if no level that the allowance covers does as well.
 */
void gzip_add_at_size(Buffer *out, Bytes content, size_t size, Allowance *allowance);
