/* One pass over a JSON document that may be a map. Its keys may come in any order, so the format is
 * known only at the end. Until then the huge members stream into maps of their own, and the rest is
 * kept as a tree. */
#pragma once

#include "dissect/map/hytopia/builder.h"
#include "dissect/map/stage.h"

typedef struct JsonDocument JsonDocument;

/* The `blocks` of hytopia-map. */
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

/* The `chunks` of hytopia-chunks-json. */
typedef struct {
    Map *map;
    uint64_t chunks, blocks; /* as listed */
    bool is_shaped;          /* some chunk has both an origin and blocks */
    uint64_t last_cell_end;  /* its offset in the document */
    ChunkInProgress chunk;
} ChunkStream;

/* The `data` of an envelope. */
typedef struct {
    bool present, is_base64;
    uint64_t text_size;
    Buffer bytes;
} Base64Data;

typedef enum {
    MEMBER_KEPT,
    MEMBER_SKIPPED,
    MEMBER_BLOCKS,
    MEMBER_CHUNKS,
} MemberRoute;

struct JsonDocument {
    Map *map; /* takes the faults of the text */
    JsonParser *parser;
    JsonTree tree;
    bool streams; /* else it keeps only the tree */
    bool begun, failed;
    uint64_t fed, parsed; /* bytes in all, and those that the parser saw */
    bool over_allowance;
    MemberRoute route;
    Buffer key; /* of the present member of the root */
    BlockStream blocks;
    bool has_other_blocks; /* `blocks` is there, and is no object */
    ChunkStream *chunks;
    Base64Data data;
};

/* The document must stay where it is until it is freed. */
void json_document_open(JsonDocument *document, Map *map, bool streams);
void json_document_free(JsonDocument *document);
bool json_document_feed(JsonDocument *document, Bytes piece);

/* Returns whether all was parsed. If not, adds the fault with `where` before its text. */
bool json_document_finish(JsonDocument *document, bool whole, const char *where);

/* Adds the layer of base64 and returns true, or adds the fault of `data`. */
bool json_open_data(const JsonDocument *document);

bool json_says_rotations(const JsonNode *root);

/* Adds a fault unless the total under `key` of `metadata` is absent or is `actual`. */
void json_check_total(Map *map, const JsonNode *root, const char *key, uint64_t actual);

/* The value as a message shows it. */
Phrase json_describe(const JsonNode *node);

/* Each gets the events inside its member. */
void block_stream_add(BlockStream *stream, const JsonEvent *event, const JsonParser *parser);
void chunk_stream_add(ChunkStream *stream, const JsonEvent *event, const JsonParser *parser);

/* For text that follows a cell and its comma. Takes as many more cells, each with its comma, as are
 * written in the usual way, and returns their size. The parser need not see them. */
size_t chunk_stream_take_cells(ChunkStream *stream, Bytes text);

typedef enum {
    CLAIM_NONE,
    CLAIM_GUESS, /* other programs' JSON may look like this */
    CLAIM_SURE,
} Claim;

/* What a JSON format adds to its MapFormat. The tree may be partial in `claim`, and in `read` when
 * `document->failed`, which then only takes over what was streamed. */
struct JsonFormat {
    Claim (*claim)(const JsonDocument *document, const JsonNode *root);
    void (*read)(Reading *reading, JsonDocument *document, const JsonNode *root);
    /* Keys, in quotes, that tell the format of a file whose JSON breaks too early for `claim`. */
    const char *telltales[2];
};

/* Most numbers in a map are one or two digits. */
ALWAYS_INLINE bool json_event_integer(const JsonEvent *event, int64_t *value)
{
    if (event->type != JSON_NUMBER)
        return false;
    const uint8_t *text = event->text.data;
    if (event->text.size > 2 || text[0] == '-')
        return json_text_to_integer(event->text, value);
    *value = event->text.size == 1 ? text[0] - '0' : (text[0] - '0') * 10 + (text[1] - '0');
    return true;
}
