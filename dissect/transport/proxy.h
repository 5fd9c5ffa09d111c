/* The header of HAProxy's PROXY protocol, which a load balancer sends before the client's bytes. */
#pragma once

#include "dissect/base/bytes.h"

/* The size of the header that the bytes start with, or 0 for none. If it is more than there are
 * bytes, it is the least that must come before it can be told. */
size_t proxy_header_size(Bytes bytes);
