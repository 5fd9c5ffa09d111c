/* The `blocks` of hytopia-map, which stream past the tree of its document. */
#pragma once

#include "dissect/map/hytopia/builder.h"

typedef struct {
    Map *map;
    Chunk *chunk;    /* of the last block */
    uint64_t offset; /* where that block ended */
    uint64_t sound;  /* entries with a position and an id */
    bool has_position, has_id, is_malformed;
    Point at;
    int64_t id, rotation;
    int64_t *target; /* of the key just read, in an entry that is an object */
} BlockStream;

/* Takes the events inside the member. */
void block_stream_add(BlockStream *stream, const JsonEvent *event, const JsonParser *parser);
