/* Which fields each message has. A message cannot be read without those before it in its packet,
 * so one reading answers for many. */
#pragma once

#include "dissect/records/records.h"

typedef struct {
    uint32_t offset;
    size_t start, size; /* in `text` */
} MessagePaths;

/* Zeroed, it knows nothing. It serves the connections of one run. */
typedef struct {
    uint32_t connection;
    uint64_t packet;
    uint32_t first_offset, end_offset; /* of the messages that it knows */
    ARRAY(MessagePaths) messages;
    Buffer text;
} FieldPaths;

/* Each path has a space on both sides, so that a filter can ask for just one. No bytes for a
 * message without fields. The text lasts until the next call. */
Bytes field_paths_of(FieldPaths *paths, const Connection *connection, const Packet *packet,
                     const Message *message);
void field_paths_free(FieldPaths *paths);
