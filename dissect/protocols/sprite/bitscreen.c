/* Bitscreen: whole frames of 128x128 4-bit pixels one way, and buttons or chat the other. */
#include "dissect/protocols/sprite/parse.h"
#include "dissect/protocols/sprite/probe.h"
#include "dissect/session/session.h"

enum {
    CLIENT_BUTTONS = 0,
    CLIENT_CHAT = 1,
};

static bool read_message(const Packet *packet, Message *message)
{
    Bytes bytes = packet->bytes;
    *message = (Message){.size = (uint32_t)bytes.size};
    if (!packet_is_telling(packet))
        return false;
    if (packet->from == FROM_SERVER) {
        message->type = MESSAGE_SCREEN_FRAME;
        message->content = bytes;
        return bytes.size == SCREEN_BYTES;
    }
    if (bytes.data[0] == CLIENT_BUTTONS && bytes.size == 2) {
        message->type = MESSAGE_BUTTONS;
        message->buttons = bytes.data[1];
        return true;
    }
    message->type = MESSAGE_CHAT;
    message->content = bytes_skip(bytes, 1);
    return bytes.data[0] == CLIENT_CHAT;
}

static bool frames(const Packet *packet)
{
    return read_message(packet, &(Message){0});
}

static void dissect(Session *session, const Packet *packet)
{
    Message message;
    if (packet->text)
        protocol_websocket.dissect(session, packet);
    else if (read_message(packet, &message))
        session_messages(session, packet, &message, 1);
    else if (packet->from == FROM_SERVER)
        session_report(session, FINDING_BITSCREEN_BAD_LENGTH, place_in(packet, 0),
                       "expected a screen frame of %d bytes, found %zu", SCREEN_BYTES,
                       packet->bytes.size);
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    Message message;
    if (packet->text)
        protocol_websocket.walk(packet, visit, context);
    else if (read_message(packet, &message))
        visit(context, &message);
}

static Bytes describe(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    Message message;
    if (!read_message(packet, &message) || packet->from == FROM_SERVER)
        return protocol_websocket.describe(packet, offset, fields, scratch);
    Bytes rest = bytes_skip(packet->bytes, 1);
    fields_add(fields, (Field){.name = LITERAL("type"),
                               .kind = FIELD_UNSIGNED,
                               .bytes = bytes_head(packet->bytes, 1),
                               .number = packet->bytes.data[0],
                               .word = message_type_name(message.type)});
    if (message.type == MESSAGE_BUTTONS)
        fields_add(fields, (Field){.name = LITERAL("buttons"),
                                   .kind = FIELD_UNSIGNED,
                                   .bytes = rest,
                                   .number = message.buttons});
    else
        fields_add(
            fields,
            (Field){.name = LITERAL("text"), .kind = FIELD_TEXT, .bytes = rest, .content = rest});
    return packet->bytes;
}

const Protocol protocol_bitscreen = {
    .name = "bitscreen",
    .game = true,
    .probe = probe_bitscreen,
    .frames = frames,
    .dissect = dissect,
    .walk = walk,
    .describe = describe,
};
