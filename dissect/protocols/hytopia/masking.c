#include "dissect/protocols/hytopia/masking.h"

#include "dissect/codec/decoder.h"
#include "dissect/codec/gzip_writer.h"
#include "dissect/protocols/hytopia/framing.h"
#include "dissect/session/shared.h"

/* The sign is an array that starts with that message's id, in either form. */
static bool may_have_connection_id(Bytes bytes)
{
    const uint8_t *end = bytes.data + bytes.size;
    for (const uint8_t *at = bytes.data; (at = memchr(at, HYTOPIA_CONNECTION, (size_t)(end - at)));
         at++)
        if (at > bytes.data && (at[-1] == 0xcc || at[-1] == 0x92 || at[-1] == 0x93))
            return true;
    return false;
}

static bool mask_id_in(const Tree *payload, Buffer *content)
{
    const Node *id =
        payload->is_cut ? nullptr : tree_member(payload, tree_root(payload), LITERAL("i"));
    if (!id || id->kind != NODE_TEXT)
        return false;
    size_t size = tree_scalar(payload, id).text.size;
    memset(content->data + id->start + id->size - size, '*', size);
    return true;
}

/* Returns whether there was any. */
static bool mask_connection_ids(Buffer *content, Allowance *allowance)
{
    HytopiaReader reader;
    hytopia_open(&reader, buffer_bytes(content));
    reader.unpacker.allowance = allowance;
    Tree tree = {};
    bool has_masked = false;
    for (PackValue start; hytopia_begin(&reader, &start); hytopia_end(&reader)) {
        if (reader.message.type->code != HYTOPIA_CONNECTION) {
            unpack_skip(&reader.unpacker, start, reader.depth);
            continue;
        }
        hytopia_read_payload(&reader, &tree);
        has_masked |= !reader.unpacker.error && mask_id_in(&tree, content);
    }
    tree_free(&tree);
    return has_masked;
}

bool hytopia_hide_secrets(const Packet *packet, Buffer *masked)
{
    if (!packet_is_telling(packet) || codec_by_magic(packet->bytes) == CODEC_GZIP ||
        !may_have_connection_id(packet->bytes))
        return false;
    buffer_add(masked, packet->bytes);
    if (mask_connection_ids(masked, nullptr))
        return true;
    buffer_free(masked);
    return false;
}

bool hytopia_mask_gzip(Session *session, Bytes packet, Buffer *content, Buffer *masked)
{
    if (session->dissector->options.show_secrets || content->size == 0)
        return false;
    bool has_token = secrets_occur(&session->secrets, buffer_bytes(content), false);
    if (has_token)
        secrets_mask(&session->secrets, content->data, content->size, false);
    bool has_id = may_have_connection_id(buffer_bytes(content)) &&
                  mask_connection_ids(content, session_allowance(session));
    if (!has_token && !has_id)
        return false;
    masked->size = 0;
    gzip_add_at_size(masked, buffer_bytes(content), packet.size, session_allowance(session));
    return true;
}
