#include "dissect/codec/tree.h"

#include "dissect/codec/json.h"
#include "dissect/codec/msgpack.h"

enum {
    KEPT_NODES = 65536,
};

void tree_begin(Tree *tree, Bytes bytes, bool is_json)
{
    if (tree->nodes.capacity > KEPT_NODES)
        tree_free(tree);
    tree->bytes = bytes;
    tree->is_json = is_json;
    tree->is_cut = false;
    tree->nodes.count = tree->texts.size = 0;
}

uint32_t tree_keep_text(Tree *tree, Bytes text)
{
    uintptr_t offset = (uintptr_t)text.data - (uintptr_t)tree->bytes.data;
    if (text.size == 0 || offset < tree->bytes.size)
        return text.size ? (uint32_t)offset : 0;
    size_t at = tree->bytes.size + 1 + tree->texts.size;
    buffer_add(&tree->texts, text);
    return (uint32_t)at;
}

void tree_free(Tree *tree)
{
    free(tree->nodes.items);
    buffer_free(&tree->texts);
    *tree = (Tree){.listed_scalars = tree->listed_scalars};
}

const Node *tree_member(const Tree *tree, const Node *object, Bytes key)
{
    if (object->kind != NODE_OBJECT)
        return nullptr;
    FOR_EACH_CHILD(member, object)
    if (member->key_size == key.size && bytes_equal(tree_key(tree, member), key))
        return member;
    return nullptr;
}

static Scalar json_scalar(const Tree *tree, const Node *node)
{
    Bytes bytes = tree_bytes(tree, node);
    Scalar scalar = {.text = NO_BYTES};
    if (node->kind == NODE_TEXT) {
        scalar.text = tree_text_at(tree, node->text_at, node->count);
    } else if (node->kind == NODE_NUMBER) {
        scalar.real = json_text_to_real(bytes);
        scalar.is_integer = json_text_to_integer(bytes, &scalar.integer);
    } else {
        scalar.integer = bytes.data[0] == 't';
    }
    return scalar;
}

Scalar tree_scalar(const Tree *tree, const Node *node)
{
    assert(!node_holds_others(node));
    if (tree->is_json)
        return json_scalar(tree, node);
    Unpacker unpacker;
    unpack_open(&unpacker, tree_bytes(tree, node));
    PackValue value = unpack_value(&unpacker);
    Scalar scalar = {value.bytes.data ? value.bytes : NO_BYTES, pack_real(value)};
    scalar.is_integer = pack_integer(value, &scalar.integer);
    return scalar;
}
