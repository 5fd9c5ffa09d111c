/* The small parts of a JSON document, kept for reading in any order.
 *
 * The caller chooses which events to add, so a huge member can be streamed past the tree. Every
 * accessor takes null for a missing node, and a tree that an error cut short can still be read.
 */
#pragma once

#include "dissect/codec/json.h"

typedef struct {
    JsonType type;
    uint32_t count; /* of members or elements */
    uint32_t span;  /* nodes in its subtree, itself included */
    uint32_t key_size;
    char *key;
    Bytes text;
} JsonNode;

typedef struct {
    ARRAY(JsonNode) nodes;
    ARRAY(uint32_t) open;
    Buffer key;
} JsonTree;

/* Returns false at LIMIT_JSON_NODES. */
bool json_tree_add(JsonTree *tree, const JsonEvent *event);
void json_tree_clear(JsonTree *tree);

/* Valid until the tree changes. Null if it is empty. */
const JsonNode *json_tree_root(JsonTree *tree);

/* Parses a whole document. On failure, says why in `error`. */
bool json_tree_parse(JsonTree *tree, Bytes text, Phrase *error);

/* The child after `previous`, the first for null, or null at the end. */
const JsonNode *json_next(const JsonNode *parent, const JsonNode *previous);

/* The last member with this name, as in JavaScript. */
const JsonNode *json_member(const JsonNode *object, const char *key);
const JsonNode *json_element(const JsonNode *array, uint32_t index);

static inline bool json_is(const JsonNode *node, JsonType type)
{
    return node && node->type == type;
}

/* No bytes unless the node is a string. */
Bytes json_string(const JsonNode *node);
bool json_integer(const JsonNode *node, int64_t *value);
