/* The framing of Hytopia's packets: one MessagePack value, which is [id, payload, tick?] or an
 * array of those. */
#pragma once

#include "dissect/codec/msgpack.h"
#include "dissect/codec/tree.h"
#include "dissect/protocols/hytopia/types.h"
#include "dissect/records/records.h"

typedef struct {
    Unpacker unpacker; /* its `error` is the reader's */
    uint32_t left;     /* messages that are not begun */
    bool is_batch;
    unsigned depth; /* of a payload */
    Cursor at_payload;
    Message message; /* the present one; its size is known at its end */
} HytopiaReader;

void hytopia_open(HytopiaReader *reader, Bytes bytes);

/* Reads up to and including the start of the next message's payload. The caller reads or skips the
 * rest of the payload, and then calls hytopia_end(). Returns false at the end or on an error. */
bool hytopia_begin(HytopiaReader *reader, PackValue *payload);
bool hytopia_end(HytopiaReader *reader);

/* Between those two: reads the whole payload, from its start, however much of it has been read. */
void hytopia_read_payload(HytopiaReader *reader, Tree *tree);

/* Both, with the payload skipped. */
bool hytopia_next(HytopiaReader *reader);
