#include "dissect/base/limits.h"
#include "dissect/codec/tree_readers.h"

enum {
    PIECE_BYTES = 256 * KIB,
    PARSING_COST = 8, /* of a byte, in bytes that could be inflated meanwhile */
};

typedef struct {
    Tree *tree;
    JsonParser *parser;
    uint32_t end; /* of the last token */
    Node member;  /* with the key that was just read */
    uint32_t open[LIMIT_NESTING];
} JsonTreeReader;

/* The parser tells where a token ends. It starts after whatever follows the one before. */
static uint32_t find_start(const JsonTreeReader *reader)
{
    const uint8_t *text = reader->tree->bytes.data;
    uint32_t at = reader->end;
    while (text[at] <= ' ' || text[at] == ',' || text[at] == ':')
        at++;
    return at;
}

static bool has_node(const JsonTreeReader *reader, const Node *parent, const JsonEvent *event)
{
    if (!parent || parent->kind == NODE_OBJECT || event->type >= JSON_OBJECT)
        return true;
    return parent->count <=
           GREATER(reader->tree->listed_scalars, event->depth == 1 ? LEADING_SCALARS : 0U);
}

static bool add_value(JsonTreeReader *reader, const JsonEvent *event, uint32_t end)
{
    static const uint8_t kinds[] = {[JSON_NULL] = NODE_NULL,    [JSON_FALSE] = NODE_BOOLEAN,
                                    [JSON_TRUE] = NODE_BOOLEAN, [JSON_NUMBER] = NODE_NUMBER,
                                    [JSON_STRING] = NODE_TEXT,  [JSON_OBJECT] = NODE_OBJECT,
                                    [JSON_ARRAY] = NODE_ARRAY};
    Tree *tree = reader->tree;
    Node *parent = event->depth ? &tree->nodes.items[reader->open[event->depth - 1]] : nullptr;
    if (parent) {
        parent->count++;
        parent->has_only_numbers &= event->type == JSON_NUMBER;
    }
    if (!has_node(reader, parent, event))
        return true;
    tree->is_cut = tree->nodes.count == LIMIT_JSON_NODES;
    if (tree->is_cut)
        return false;
    bool is_member = parent && parent->kind == NODE_OBJECT;
    uint32_t start = find_start(reader);
    if (event->type >= JSON_OBJECT)
        reader->open[event->depth] = (uint32_t)tree->nodes.count;
    PUSH(tree->nodes, (Node){start, end - start, 1, .kind = kinds[event->type],
                             .has_only_numbers = event->type == JSON_ARRAY});
    Node *node = &LAST(tree->nodes);
    if (is_member) {
        node->key_at = reader->member.key_at;
        node->key_size = reader->member.key_size;
        node->key_bytes = reader->member.key_bytes;
    }
    if (event->type == JSON_STRING) {
        node->text_at = tree_keep_text(tree, event->text);
        node->count = (uint32_t)event->text.size;
    }
    return true;
}

static bool on_event(void *context, const JsonEvent *event)
{
    JsonTreeReader *reader = context;
    Tree *tree = reader->tree;
    uint32_t end = (uint32_t)json_offset(reader->parser);
    if (event->type == JSON_KEY) {
        Bytes key = bytes_head(event->text, UINT16_MAX);
        reader->member.key_at = tree_keep_text(tree, key);
        reader->member.key_size = (uint16_t)key.size;
        reader->member.key_bytes = end - find_start(reader) + 1; /* with its colon */
    } else if (event->type == JSON_END) {
        Node *node = &tree->nodes.items[reader->open[event->depth]];
        node->size = end - node->start;
        node->span = (uint32_t)tree->nodes.count - reader->open[event->depth];
    } else if (!add_value(reader, event, end)) {
        return false;
    }
    reader->end = end;
    return true;
}

bool tree_read_json(Tree *tree, Bytes bytes, Allowance *allowance)
{
    Bytes trimmed = text_trim(bytes);
    if (trimmed.size == 0 || (trimmed.data[0] != '{' && trimmed.data[0] != '['))
        return false;
    tree_begin(tree, bytes, true);
    JsonTreeReader reader = {tree, .end = 0};
    reader.parser = json_parser_new(on_event, &reader);
    for (; bytes.size && json_feed(reader.parser, bytes_head(bytes, PIECE_BYTES)) == JSON_OK;
         bytes = bytes_skip(bytes, PIECE_BYTES)) {
        if (bytes.size <= PIECE_BYTES)
            continue;
        allowance_spend(allowance, PIECE_BYTES * PARSING_COST);
        if (!allowance_is_open(allowance))
            break;
    }
    bool is_whole = bytes.size == 0 && json_finish(reader.parser) == JSON_OK;
    json_parser_free(reader.parser);
    return is_whole;
}

bool bytes_are_document(Bytes bytes)
{
    Tree tree = {};
    bool is_document =
        tree_read_json(&tree, bytes, nullptr) || tree_read_msgpack(&tree, bytes, nullptr);
    tree_free(&tree);
    return is_document;
}
