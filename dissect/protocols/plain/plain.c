/* WebSocket traffic of no known game: each packet is one message, and may be a map file. */
#include "dissect/map/chunk_messages.h"
#include "dissect/map/reader.h"
#include "dissect/session/session.h"

enum {
    TEXT,
    BINARY,
};

static const MessageSet messages;

static const MessageType types[] = {{&messages, "text", TEXT}, {&messages, "binary", BINARY}};

static Value text(const Message *message)
{
    return message->type->code == TEXT ? bytes_value(message->content) : NO_VALUE;
}

static void summarize(Buffer *out, const Message *message, Bytes label)
{
    (void)label;
    if (message->type->code == TEXT)
        add_quoted_start(out, message->content);
}

static const MessageColumn columns[] = {{"text", KIND_TEXT, .get = text}};

static const MessageSet messages = {types, COUNT_OF(types), columns, COUNT_OF(columns), summarize};

static Message whole_packet(const Packet *packet)
{
    return (Message){.type = &types[packet->text ? TEXT : BINARY],
                     .size = (uint32_t)packet->bytes.size,
                     .content = packet->bytes};
}

static void dissect(Session *session, const Packet *packet)
{
    Message message = whole_packet(packet);
    session_messages(session, packet, &message, 1);
    Map *map = map_read(packet->bytes, session_map_options(session));
    if (map)
        session_map(session, packet, map);
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    Message message = whole_packet(packet);
    visit(context, &message);
}

static Bytes describe(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    (void)offset;
    (void)scratch;
    fields_add(fields, (Field){.name = bytes_of_text(whole_packet(packet).type->name),
                               .kind = packet->text ? FIELD_TEXT : FIELD_BYTES,
                               .bytes = packet->bytes,
                               .content = packet->bytes});
    return packet->bytes;
}

const Protocol protocol_websocket = {
    .name = "websocket",
    .messages = &messages,
    .dissect = dissect,
    .walk = walk,
    .describe = describe,
};

const Protocol protocol_map = {.name = "map", .messages = &chunk_messages, .game = true};
