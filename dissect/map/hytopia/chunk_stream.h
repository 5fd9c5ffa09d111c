/* The `chunks` of hytopia-chunks-json, which stream past the tree of its document. */
#pragma once

#include "dissect/map/hytopia/builder.h"

/* A chunk's members come in any order, so they wait here for its end. */
typedef struct {
    uint64_t offset;
    enum {
        IN_OTHER,
        IN_ORIGIN,
        IN_CELLS
    } member;
    bool has_origin, has_cells, keyed;
    int64_t origin[3];
    unsigned axes; /* a bit for each that was read */
    int64_t index; /* of the next axis or cell, or -1 */
    uint64_t cells;
    bool has_stray_id;
    int64_t stray_cell, stray_id; /* the first id out of range */
    uint8_t ids[CHUNK_CELLS], seen[CHUNK_CELLS];
} ChunkInProgress;

typedef struct {
    Map *map;
    uint64_t chunks, blocks; /* as listed */
    bool is_shaped;          /* some chunk has both an origin and blocks */
    uint64_t last_cell_end;  /* its offset in the document */
    ChunkInProgress chunk;
} ChunkStream;

/* Takes the events inside the member. */
void chunk_stream_add(ChunkStream *stream, const JsonEvent *event, const JsonParser *parser);

/* For text that follows a cell and its comma. Takes as many more cells, each with its comma, as are
 * written in the usual way, and returns their size. The parser need not see them. */
size_t chunk_stream_take_cells(ChunkStream *stream, Bytes text);
