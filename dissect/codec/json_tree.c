#include "dissect/codec/json_tree.h"

#include "dissect/base/limits.h"

static void end_span(JsonTree *tree, uint32_t index)
{
    tree->nodes.items[index].span = (uint32_t)tree->nodes.count - index;
}

static void add_node(JsonTree *tree, const JsonEvent *event)
{
    JsonNode node = {.type = event->type, .span = 1};
    if (event->text.size)
        node.text = bytes_of(memory_copy(event->text), event->text.size);
    if (tree->open.count) {
        JsonNode *parent = &tree->nodes.items[LAST(tree->open)];
        parent->count++;
        if (parent->type == JSON_OBJECT) {
            node.key = memory_copy(buffer_bytes(&tree->key));
            node.key_size = (uint32_t)tree->key.size;
        }
    }
    if (event->type == JSON_OBJECT || event->type == JSON_ARRAY)
        PUSH(tree->open, (uint32_t)tree->nodes.count);
    PUSH(tree->nodes, node);
}

bool json_tree_add(JsonTree *tree, const JsonEvent *event)
{
    if (tree->nodes.count == LIMIT_JSON_NODES && event->type != JSON_END)
        return false;
    if (event->type == JSON_KEY) {
        tree->key.size = 0;
        buffer_add(&tree->key, event->text);
    } else if (event->type != JSON_END) {
        add_node(tree, event);
    } else if (tree->open.count) {
        end_span(tree, tree->open.items[--tree->open.count]);
    }
    return true;
}

void json_tree_clear(JsonTree *tree)
{
    FOR_EACH (node, tree->nodes) {
        free(node->key);
        free((void *)node->text.data);
    }
    free(tree->nodes.items);
    free(tree->open.items);
    buffer_free(&tree->key);
    *tree = (JsonTree){};
}

const JsonNode *json_tree_root(JsonTree *tree)
{
    FOR_EACH (index, tree->open)
        end_span(tree, *index);
    return tree->nodes.count ? tree->nodes.items : nullptr;
}

static bool add_event(void *tree, const JsonEvent *event)
{
    return json_tree_add(tree, event);
}

bool json_tree_parse(JsonTree *tree, Bytes text, Phrase *error)
{
    JsonParser *parser = json_parser_new(add_event, tree);
    json_feed(parser, text_skip_bom(text));
    JsonStatus status = json_finish(parser);
    *error = status == JSON_STOPPED ? phrase("more than %d values", LIMIT_JSON_NODES)
                                    : json_error(parser);
    json_parser_free(parser);
    return status == JSON_OK;
}

const JsonNode *json_next(const JsonNode *parent, const JsonNode *previous)
{
    if (!parent)
        return nullptr;
    const JsonNode *next = previous ? previous + previous->span : parent + 1;
    return next < parent + parent->span ? next : nullptr;
}

const JsonNode *json_member(const JsonNode *object, const char *key)
{
    const JsonNode *found = nullptr;
    if (json_is(object, JSON_OBJECT))
        for (const JsonNode *member = nullptr; (member = json_next(object, member));)
            if (bytes_is(bytes_of(member->key, member->key_size), key))
                found = member;
    return found;
}

const JsonNode *json_element(const JsonNode *array, uint32_t index)
{
    const JsonNode *element = json_is(array, JSON_ARRAY) ? json_next(array, nullptr) : nullptr;
    while (element && index-- > 0)
        element = json_next(array, element);
    return element;
}

Bytes json_string(const JsonNode *node)
{
    return json_is(node, JSON_STRING) && node->text.size ? node->text : NO_BYTES;
}

bool json_integer(const JsonNode *node, int64_t *value)
{
    return json_is(node, JSON_NUMBER) && json_text_to_integer(node->text, value);
}
