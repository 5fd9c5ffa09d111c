#include "dissect/protocols/plain/document.h"

#include <inttypes.h>

#include "dissect/codec/tree_readers.h"
#include "dissect/protocols/plain/socket_io.h"

bool document_read(Tree *tree, const Packet *packet, Notation notation, Allowance *allowance)
{
    SocketIoPacket parts;
    switch (notation) {
    case NOTATION_JSON:
        return tree_read_json(tree, packet->bytes, allowance);
    case NOTATION_MSGPACK:
        return tree_read_msgpack(tree, packet->bytes, allowance);
    case NOTATION_SOCKET_IO:
        return packet->text && socket_io_read(packet->bytes, &parts) &&
               tree_read_json(tree, parts.json, allowance);
    default:
        return false;
    }
}

static bool name_from(const Tree *tree, const Node *node, bool takes_integer, Phrase *digits,
                      Bytes *name)
{
    if (!node || (node->kind != NODE_TEXT && (node->kind != NODE_NUMBER || !takes_integer)))
        return false;
    Scalar scalar = tree_scalar(tree, node);
    *name = scalar.text;
    if (node->kind == NODE_TEXT)
        return true;
    *digits = phrase("%" PRId64, scalar.integer);
    *name = bytes_of_text(digits->text);
    return scalar.is_integer;
}

static bool is_event(const Packet *packet)
{
    SocketIoPacket parts;
    return packet->notation == NOTATION_SOCKET_IO && socket_io_read(packet->bytes, &parts) &&
           parts.is_event;
}

bool document_name(const Tree *tree, const Packet *packet, const char *key, Phrase *digits,
                   Bytes *name)
{
    static const char *const usual_keys[] = {"type",   "t",    "event", "op",    "cmd",
                                             "action", "kind", "topic", "method"};
    const Node *root = tree_root(tree);
    if (packet->notation == NOTATION_SOCKET_IO && !is_event(packet))
        return false;
    if (root->kind == NODE_ARRAY)
        return root->count && name_from(tree, root + 1, true, digits, name);
    if (key)
        return name_from(tree, tree_member(tree, root, bytes_of_text(key)), true, digits, name);
    for (size_t i = 0; i < COUNT_OF(usual_keys); i++) {
        bool takes_integer = strcmp(usual_keys[i], "type") == 0 || strcmp(usual_keys[i], "op") == 0;
        if (name_from(tree, tree_member(tree, root, bytes_of_text(usual_keys[i])), takes_integer,
                      digits, name))
            return true;
    }
    return false;
}

void document_visit_payloads(const Tree *tree, const Packet *packet, PayloadVisitor *visit,
                             void *context)
{
    const Node *root = tree_root(tree);
    MessagePayload payload = {.name = bytes_of_text(packet->text ? "text" : "binary"),
                              .tree = tree};
    if (packet->name)
        payload.name = packet->name->text;
    if (!packet->name || root->kind != NODE_ARRAY || (root->count != 2 && !is_event(packet))) {
        visit(context, &payload);
        return;
    }
    unsigned place = 0;
    FOR_EACH_CHILD(element, root)
    {
        Phrase numbered;
        if (place > 1) {
            numbered = phrase("%.*s(%u)", PRINT_BYTES(packet->name->text), place);
            payload.name = bytes_of_text(numbered.text);
        }
        payload.node = (uint32_t)(element - root);
        if (place++ > 0)
            visit(context, &payload);
    }
}
