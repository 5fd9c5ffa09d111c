/* The message types of Hytopia. */
#pragma once

#include "dissect/records/records.h"

/* The code of each type is its id on the wire. */
enum {
    HYTOPIA_INPUT = 1,
    HYTOPIA_SYNC_RESPONSE = 32,
    HYTOPIA_BLOCKS = 34,
    HYTOPIA_BLOCK_TYPES = 35,
    HYTOPIA_CHUNKS = 37,
    HYTOPIA_ENTITIES = 38,
    HYTOPIA_WORLD = 39,
    HYTOPIA_CONNECTION = 116,
};

/* Of `numbers`. */
enum {
    HYTOPIA_ID,
    HYTOPIA_HAS_TICK,
    HYTOPIA_TICK,
    HYTOPIA_ITEMS, /* in a payload that is an array */
};

extern const MessageSet hytopia_messages;

/* The type of any id that neither end sends. */
extern const MessageType *const hytopia_unknown;

const MessageType *hytopia_type(uint32_t id);

bool hytopia_type_is_sent(const MessageType *type, Direction from);
