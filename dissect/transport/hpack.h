/* The headers of HTTP/2 (RFC 7541). This is the only user of nghttp2. */
#pragma once

#include "dissect/transport/exchange.h"

/* One direction's table. Zeroed, it is ready. */
typedef struct {
    struct nghttp2_hd_inflater *inflater;
} Hpack;

/* Gives the headers of a block to the exchange, which may be null. Returns whether that was all. */
bool hpack_read(Hpack *hpack, Bytes block, Exchange *exchange, Direction from);

/* Empties the table and frees its memory. Entries count from the newest, so after a lost block a
 * header is either right or refused. */
void hpack_forget(Hpack *hpack);
