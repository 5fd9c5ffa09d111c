/* The gzip that Hytopia puts around its large packets. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/buffer.h"

/* A packet's MessagePack. */
typedef struct {
    Bytes bytes;
    bool gzipped, too_large, refused;
    const char *error; /* of gzip */
} Unzipped;

static inline bool hytopia_unzipped_is_whole(const Unzipped *content)
{
    return !content->error && !content->too_large;
}

/* Its bytes are those of the packet, or in `scratch`. `allowance` may be null. */
Unzipped hytopia_unzip(Bytes packet, Buffer *scratch, size_t limit, Allowance *allowance);
