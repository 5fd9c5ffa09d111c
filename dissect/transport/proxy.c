#include "dissect/transport/proxy.h"

enum {
    LONGEST_LINE = 107,    /* version 1 */
    FIXED_PART_BYTES = 16, /* version 2, which ends with the length of the rest */
};

static bool may_start_with(Bytes bytes, Bytes start)
{
    return bytes_start_with(start, bytes_head(bytes, start.size));
}

size_t proxy_header_size(Bytes bytes)
{
    if (may_start_with(bytes, LITERAL("\r\n\r\n\0\r\nQUIT\n"))) {
        if (bytes.size < FIXED_PART_BYTES)
            return FIXED_PART_BYTES;
        return FIXED_PART_BYTES + (size_t)load_u16be(bytes.data + FIXED_PART_BYTES - 2);
    }
    if (!may_start_with(bytes, LITERAL("PROXY ")))
        return 0;
    size_t size = bytes_split(&bytes, '\n').size + 1;
    return size <= LONGEST_LINE ? size : 0;
}
