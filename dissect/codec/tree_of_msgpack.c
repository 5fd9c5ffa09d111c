#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/codec/tree_readers.h"

static void read_node(Tree *tree, Unpacker *unpacker, unsigned depth, uint32_t listed_scalars);

/* Adds a node that is zero but for its place and its key. */
ALWAYS_INLINE Node *add_node(Tree *tree, const Unpacker *unpacker, uint32_t key_at, size_t key_size,
                             size_t key_bytes)
{
    if (__builtin_expect(tree->nodes.count == tree->nodes.capacity, 0))
        tree->nodes.items = array_grow(tree->nodes.items, &tree->nodes.capacity, sizeof(Node));
    Node *node = &tree->nodes.items[tree->nodes.count++];
    *node = (Node){(uint32_t)unpack_offset(unpacker), .span = 1, .key_at = key_at,
                   .key_bytes = (uint32_t)key_bytes,
                   .key_size = (uint16_t)LESSER(key_size, UINT16_MAX)};
    return node;
}

static bool has_room(Tree *tree)
{
    tree->is_cut |= tree->nodes.count >= LIMIT_JSON_NODES;
    return !tree->is_cut;
}

/* Returns whether all were numbers. */
static bool read_elements(Tree *tree, Unpacker *unpacker, uint32_t count, unsigned depth,
                          uint32_t listed_scalars)
{
    bool only_numbers = true;
    for (uint32_t i = 0; i < count && !unpacker->error; i++) {
        if (i >= listed_scalars)
            i += unpack_numbers(unpacker, count - i);
        if (i == count)
            break;
        size_t index = tree->nodes.count;
        add_node(tree, unpacker, 0, 0, 0);
        read_node(tree, unpacker, depth, tree->listed_scalars);
        const Node *element = &tree->nodes.items[index];
        only_numbers &= element->kind == NODE_NUMBER;
        if (!has_room(tree) || (i >= listed_scalars && !node_holds_others(element)))
            tree->nodes.count = index;
    }
    return only_numbers;
}

/* A key that is no text is named by its number, or else by a question mark. */
static void add_map_member(Tree *tree, Unpacker *unpacker, unsigned depth)
{
    size_t start = unpack_offset(unpacker);
    Bytes text;
    Phrase digits;
    if (!unpack_short_text(unpacker, &text)) {
        PackValue key = unpack_value(unpacker);
        unpack_skip(unpacker, key, depth);
        digits = key.type == PACK_INTEGER ? phrase("%" PRId64, key.integer) : phrase("?");
        text = key.type == PACK_TEXT ? key.bytes : bytes_of_text(digits.text);
    }
    add_node(tree, unpacker, tree->is_cut ? 0 : tree_keep_text(tree, text), text.size,
             unpack_offset(unpacker) - start);
}

static void read_members(Tree *tree, Unpacker *unpacker, const PackValue *object, unsigned depth)
{
    Cursor keys = cursor_of(object->bytes);
    /* A record's keys cost nothing, but in the one that defines its shape. */
    bool has_keys = object->is_record && keys.at + keys.left == unpacker->cursor.at;
    for (uint32_t i = 0; i < object->count && !unpacker->error; i++) {
        size_t index = tree->nodes.count, left = keys.left;
        Bytes key = NO_BYTES;
        if (object->is_record && pack_read_shape_key(&keys, &key))
            add_node(tree, unpacker, (uint32_t)(key.data - tree->bytes.data), key.size,
                     has_keys ? left - keys.left : 0);
        else
            add_map_member(tree, unpacker, depth);
        read_node(tree, unpacker, depth, tree->listed_scalars);
        if (!has_room(tree))
            tree->nodes.count = index;
    }
}

/* Fills in the last node. */
static void read_node(Tree *tree, Unpacker *unpacker, unsigned depth, uint32_t listed_scalars)
{
    static const uint8_t kinds[] = {
        [PACK_NIL] = NODE_NULL,        [PACK_UNDEFINED] = NODE_UNDEFINED,
        [PACK_BOOLEAN] = NODE_BOOLEAN, [PACK_INTEGER] = NODE_NUMBER,
        [PACK_REAL] = NODE_NUMBER,     [PACK_TEXT] = NODE_TEXT,
        [PACK_BINARY] = NODE_BINARY,   [PACK_ARRAY] = NODE_ARRAY,
        [PACK_OBJECT] = NODE_OBJECT};
    size_t index = tree->nodes.count - 1;
    PackValue value;
    unpack_shape_of_value(unpacker, &value);
    bool only_numbers = false;
    if (value.type == PACK_ARRAY && unpack_may_nest(unpacker, depth))
        only_numbers = read_elements(tree, unpacker, value.count, depth + 1, listed_scalars);
    else if (value.type == PACK_OBJECT && unpack_may_nest(unpacker, depth))
        read_members(tree, unpacker, &value, depth + 1);
    Node *node = &tree->nodes.items[index];
    node->size = (uint32_t)unpack_offset(unpacker) - node->start;
    node->span = (uint32_t)(tree->nodes.count - index);
    node->count = value.count;
    node->kind = kinds[value.type];
    node->has_only_numbers = only_numbers;
}

void tree_read_next(Tree *tree, Unpacker *unpacker, unsigned depth)
{
    tree_begin(tree, unpacker->all, false);
    add_node(tree, unpacker, 0, 0, 0);
    read_node(tree, unpacker, depth,
              GREATER(tree->listed_scalars, depth == 0 ? LEADING_SCALARS : 0U));
}

bool tree_read_msgpack(Tree *tree, Bytes bytes, Allowance *allowance)
{
    if (!pack_starts_array(bytes) && !pack_starts_object(bytes))
        return false;
    Unpacker unpacker;
    unpack_open(&unpacker, bytes);
    unpacker.allowance = allowance;
    tree_read_next(tree, &unpacker, 0);
    return !unpacker.error && unpacker.cursor.left == 0 && !tree->is_cut &&
           tree_root(tree)->count > 0;
}
