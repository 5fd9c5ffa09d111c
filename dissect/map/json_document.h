/* One pass over a JSON document that may be a map. Its keys may come in any order, so the format is
 * known only at the end. Until then the huge members stream into maps of their own, and the rest is
 * kept as a tree. */
#pragma once

#include "dissect/map/hytopia/block_stream.h"
#include "dissect/map/hytopia/chunk_stream.h"
#include "dissect/map/stage.h"

typedef struct JsonDocument JsonDocument;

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
