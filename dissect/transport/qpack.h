/* The headers of HTTP/3 (RFC 9204). This is the only user of nghttp3. */
#pragma once

#include "dissect/transport/exchange.h"

/* One direction's table. Zeroed, it awaits its capacity. */
typedef struct {
    struct nghttp3_qpack_decoder *decoder;
    bool is_lost; /* no block that refers to it can be read any more */
} Qpack;

typedef enum {
    QPACK_WHOLE,
    QPACK_PART,    /* some headers could not be read */
    QPACK_BLOCKED, /* none was read: it needs the capacity, or entries that have not yet come */
} QpackResult;

/* Takes what the receiver's settings allow, on which the meaning of every block depends. */
void qpack_set_capacity(Qpack *qpack, uint64_t capacity);

static inline bool qpack_awaits_capacity(const Qpack *qpack)
{
    return !qpack->decoder && !qpack->is_lost;
}

/* Takes bytes of the encoder's stream, once the capacity is no longer awaited. */
void qpack_add_instructions(Qpack *qpack, Bytes bytes);

/* Gives the headers of a block to the exchange. */
QpackResult qpack_read(Qpack *qpack, Bytes block, Exchange *exchange, Direction from);

/* Frees the table, and marks it as lost. */
void qpack_lose(Qpack *qpack);
