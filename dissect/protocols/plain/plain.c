/* WebSocket traffic of no known game: each packet is one message, and may be a map file. */
#include "dissect/map/reader.h"
#include "dissect/session/session.h"

static Message whole_packet(const Packet *packet)
{
    return (Message){.type = packet->text ? MESSAGE_TEXT : MESSAGE_BINARY,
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
    fields_add(fields, (Field){.name = bytes_of_text(message_type_name(whole_packet(packet).type)),
                               .kind = packet->text ? FIELD_TEXT : FIELD_BYTES,
                               .bytes = packet->bytes,
                               .content = packet->bytes});
    return packet->bytes;
}

const Protocol protocol_websocket = {
    .name = "websocket", .dissect = dissect, .walk = walk, .describe = describe};
