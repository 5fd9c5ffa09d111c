#include "dissect/session/tree_fields.h"

static bool is_borrowed(const Tree *tree, Bytes text)
{
    return (uintptr_t)text.data - (uintptr_t)tree->bytes.data <= tree->bytes.size;
}

static Field field_of_scalar(const Tree *tree, const Node *node)
{
    Scalar scalar = tree_scalar(tree, node);
    Bytes bytes = tree_bytes(tree, node);
    switch (node->kind) {
    case NODE_NULL:
        return (Field){.kind = FIELD_WORD, .word = "null"};
    case NODE_UNDEFINED:
        return (Field){.kind = FIELD_WORD, .word = "undefined"};
    case NODE_BOOLEAN:
        return (Field){.kind = FIELD_WORD, .word = scalar.integer ? "true" : "false"};
    case NODE_NUMBER:
        return (Field){.kind = scalar.is_integer ? FIELD_SIGNED : FIELD_REAL,
                       .number = scalar.integer,
                       .real = scalar.real};
    case NODE_TEXT:
        if (!is_borrowed(tree, scalar.text))
            scalar.text = bytes_of(bytes.data + 1, bytes.size - 2);
        return (Field){.kind = FIELD_TEXT, .content = scalar.text};
    default:
        return (Field){.kind = FIELD_BYTES, .content = scalar.text};
    }
}

/* Such a key is a number, or JSON with escapes, and stands right before its value. */
static Bytes key_as_written(const Tree *tree, const Node *member)
{
    Bytes key = tree_key(tree, member);
    if (is_borrowed(tree, key))
        return key;
    if (!tree->is_json)
        return LITERAL("(number)");
    const uint8_t *end = memrchr(tree->bytes.data, '"', member->start);
    size_t size = member->key_bytes - strlen("\"\":");
    return bytes_of(end - size, size);
}

void tree_list_fields(const Tree *tree, const Node *node, Bytes name, const KeyRule *rule,
                      Fields *fields)
{
    Field field = {.kind = FIELD_GROUP, .number = node->count};
    if (!node_holds_others(node))
        field = field_of_scalar(tree, node);
    else if (node->has_only_numbers && node->count > MOST_NUMBERS_LISTED)
        field.kind = FIELD_BYTES;
    assert(name.data || name.size == 0);
    field.name = name;
    field.bytes = tree_bytes(tree, node);
    if (!field.content.data)
        field.content = field.bytes;
    if (!field.word && rule && !bytes_is(name, "item"))
        field.word = rule->meaning;
    fields_add(fields, field);
    if (field.kind != FIELD_GROUP)
        return;
    fields->depth++;
    FOR_EACH_CHILD(child, node)
    {
        if (fields->list.count == MOST_FIELDS)
            break;
        if (node->kind == NODE_ARRAY)
            tree_list_fields(tree, child, LITERAL("item"), rule, fields);
        else
            tree_list_fields(tree, child, key_as_written(tree, child),
                             key_rule_find(rule ? rule->members : nullptr, tree_key(tree, child)),
                             fields);
    }
    fields->depth--;
}
