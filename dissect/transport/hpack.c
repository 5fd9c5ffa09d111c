#include "dissect/transport/hpack.h"

#include <nghttp2/nghttp2.h>

#include "dissect/base/limits.h"

static void start(Hpack *hpack)
{
    /* An observer may allow a larger table than the receiver did. */
    if (nghttp2_hd_inflate_new(&hpack->inflater) != 0 ||
        nghttp2_hd_inflate_change_table_size(hpack->inflater, LIMIT_HEADER_TABLE_BYTES) != 0)
        memory_exhausted();
}

bool hpack_read(Hpack *hpack, Bytes block, Exchange *exchange, Direction from)
{
    if (!hpack->inflater)
        start(hpack);
    for (int flags = 0; !(flags & NGHTTP2_HD_INFLATE_FINAL);) {
        nghttp2_nv header;
        ssize_t used =
            nghttp2_hd_inflate_hd2(hpack->inflater, &header, &flags, block.data, block.size, 1);
        if (used < 0) {
            hpack_forget(hpack);
            return false;
        }
        block = bytes_skip(block, (size_t)used);
        if (flags & NGHTTP2_HD_INFLATE_EMIT && exchange)
            exchange_add_header(exchange, from, bytes_of(header.name, header.namelen),
                                bytes_of(header.value, header.valuelen));
    }
    nghttp2_hd_inflate_end_headers(hpack->inflater);
    return true;
}

void hpack_forget(Hpack *hpack)
{
    if (hpack->inflater)
        nghttp2_hd_inflate_del(hpack->inflater);
    hpack->inflater = nullptr;
}
