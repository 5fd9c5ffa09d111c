/* The framing of Hytopia's packets: one MessagePack value, which is [id, payload, tick?] or an
 * array of those. */
#pragma once

#include "dissect/codec/msgpack.h"
#include "dissect/protocols/hytopia/types.h"
#include "dissect/records/records.h"

typedef struct {
    Unpacker unpacker; /* its `error` is the reader's */
    uint32_t left;     /* messages that are not begun */
    bool is_batch;
    unsigned depth;  /* of a payload */
    Message message; /* the present one; its size is known at its end */
} EngineReader;

void engine_open(EngineReader *reader, Bytes bytes);

/* Reads up to and including the start of the next message's payload. The caller reads or skips the
 * rest of the payload, and then calls engine_end(). Returns false at the end or on an error. */
bool engine_begin(EngineReader *reader, PackValue *payload);
bool engine_end(EngineReader *reader);

/* Both, with the payload skipped. */
bool engine_next(EngineReader *reader);
