/* libsnappy's verdict on a block, beside ours. */
#pragma once

#include <snappy-c.h>

#include "dissect/codec/snappy_check.h"

/* libsnappy 1.1 takes a literal of 2^32 bytes for one of none. */
static inline bool snappy_verdicts_agree(Bytes block)
{
    const char *data = (const char *)block.data;
    size_t size;
    if (snappy_uncompressed_length(data, block.size, &size) != SNAPPY_OK)
        return true;
    bool theirs = snappy_validate_compressed_buffer(data, block.size) == SNAPPY_OK;
    return snappy_block_decodes_to(block, size) == theirs ||
           (theirs && bytes_contain(block, "\xfc\xff\xff\xff\xff"));
}
