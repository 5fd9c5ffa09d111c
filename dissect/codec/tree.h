/* A JSON or MessagePack value as a list of its parts, each with its key, its kind and its bytes.
 * Sums by field, the checks of fields, and the detail pane all read this, whatever the format. */
#pragma once

#include "dissect/base/buffer.h"

typedef enum : uint8_t {
    NODE_NULL,
    NODE_UNDEFINED,
    NODE_BOOLEAN,
    NODE_NUMBER,
    NODE_TEXT,
    NODE_BINARY,
    NODE_ARRAY,
    NODE_OBJECT,
} NodeKind;

/* The nodes of what an array or object holds come right after its own. */
typedef struct {
    uint32_t start, size;     /* of the value, with all that is nested in it */
    uint32_t span;            /* how many nodes that is, with this one */
    uint32_t count;           /* of elements or members; of JSON text, its size */
    uint32_t text_at, key_at; /* for tree_text_at() */
    uint32_t key_bytes;       /* what the key takes here, which in a record is mostly nothing */
    uint16_t key_size;
    NodeKind kind;
    bool has_only_numbers; /* of an array */
} Node;

enum {
    /* Enough for a name and its arguments. */
    LEADING_SCALARS = 8,
};

/* Zeroed, it is empty. It borrows the bytes that it was read from. */
typedef struct Tree {
    Bytes bytes;
    bool is_json;
    /* A scalar in an array has a node only if it is among this many at the array's start, or among
     * the LEADING_SCALARS of an array that is the whole value. Set it before reading. */
    uint32_t listed_scalars;
    ARRAY(Node) nodes;
    Buffer texts; /* that are not in `bytes` as they stand */
    bool is_cut;  /* it has more than LIMIT_JSON_NODES, and must not be read */
} Tree;

/* For a reader. It empties the tree. */
void tree_begin(Tree *tree, Bytes bytes, bool is_json);

/* Returns where it is for tree_text_at(), after copying it if it is not part of `bytes`. */
uint32_t tree_keep_text(Tree *tree, Bytes text);
void tree_free(Tree *tree);

static inline Bytes tree_text_at(const Tree *tree, uint32_t at, size_t size)
{
    return bytes_of(at <= tree->bytes.size ? tree->bytes.data + at
                                           : tree->texts.data + (at - tree->bytes.size - 1),
                    size);
}

static inline const Node *tree_root(const Tree *tree)
{
    assert(tree->nodes.count > 0 && !tree->is_cut);
    return tree->nodes.items;
}

static inline Bytes tree_key(const Tree *tree, const Node *member)
{
    return tree_text_at(tree, member->key_at, member->key_size);
}

static inline Bytes tree_bytes(const Tree *tree, const Node *node)
{
    return bytes_of(tree->bytes.data + node->start, node->size);
}

static inline bool node_holds_others(const Node *node)
{
    return node->kind >= NODE_ARRAY;
}

static inline bool node_is_absent(const Node *node)
{
    return node->kind <= NODE_UNDEFINED;
}

/* Whether it is an object that msgpackr wrote as a record, and not as a plain map. */
static inline bool node_is_record(const Tree *tree, const Node *node)
{
    uint8_t first = tree->bytes.data[node->start];
    return node->kind == NODE_OBJECT && !tree->is_json && (first < 0x80 || first == 0xd4);
}

#define FOR_EACH_CHILD(child, parent)                                             \
    for (const Node *(child) = (parent) + 1; (child) < (parent) + (parent)->span; \
         (child) += (child)->span)

/* Null if the object has none. */
const Node *tree_member(const Tree *tree, const Node *object, Bytes key);

/* What a scalar stands for. */
typedef struct {
    Bytes text; /* of text or binary */
    double real;
    int64_t integer; /* also of a boolean */
    bool is_integer;
} Scalar;

Scalar tree_scalar(const Tree *tree, const Node *node);
