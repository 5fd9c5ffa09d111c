/* Bitscreen: whole frames of 128x128 4-bit pixels one way, and buttons or chat the other. */
#include "dissect/protocols/sprite/columns.h"
#include "dissect/protocols/sprite/parse.h"
#include "dissect/protocols/sprite/probe.h"
#include "dissect/session/session.h"

enum {
    CLIENT_BUTTONS = 0,
    CLIENT_CHAT = 1,
    SCREEN_FRAME = 2, /* it has no type byte */
};

static const MessageSet messages;

static const MessageType types[] = {
    {&messages, "screen-frame", SCREEN_FRAME, EFFECT_SHOW_SCREEN},
    {&messages, "buttons", CLIENT_BUTTONS},
    {&messages, "chat", CLIENT_CHAT},
};

static const MessageType *const screen_frame = &types[0], *const buttons = &types[1],
                                *const chat = &types[2];

static Value bits(const Message *message)
{
    return message->type == buttons ? integer_value(message->numbers[INPUT_BITS]) : NO_VALUE;
}

static Value text(const Message *message)
{
    return message->type == chat ? bytes_value(message->content) : NO_VALUE;
}

static const MessageColumn columns[] = {{"bits", KIND_NUMBER, .get = bits},
                                        {"text", KIND_TEXT, .get = text}};

static void summarize(Buffer *out, const Message *message, Bytes)
{
    if (message->type == buttons)
        add_held_buttons(out, (uint8_t)message->numbers[INPUT_BITS]);
    else if (message->type == chat)
        add_quoted_start(out, message->content);
}

static const MessageSet messages = {types, COUNT_OF(types), columns, COUNT_OF(columns), summarize};

static bool read_message(const Packet *packet, Message *message)
{
    Bytes bytes = packet->bytes;
    *message = (Message){.size = (uint32_t)bytes.size};
    if (!packet_is_telling(packet))
        return false;
    if (packet->from == FROM_SERVER) {
        message->type = screen_frame;
        message->content = bytes;
        return bytes.size == SCREEN_BYTES;
    }
    if (bytes.data[0] == CLIENT_BUTTONS && bytes.size == 2) {
        message->type = buttons;
        message->numbers[INPUT_BITS] = bytes.data[1];
        return true;
    }
    message->type = chat;
    message->content = bytes_skip(bytes, 1);
    return bytes.data[0] == CLIENT_CHAT;
}

static bool frames(const Packet *packet)
{
    return read_message(packet, &(Message){});
}

static bool probe(const Evidence *evidence)
{
    return probe_bitscreen(evidence, frames);
}

/* Any 8192 bytes are a screen, so a file needs --as. */
static bool starts_no_file(Bytes, Direction *)
{
    return false;
}

static void dissect(Session *session, const Packet *packet)
{
    Message message;
    if (packet->text)
        protocol_websocket.dissect(session, packet);
    else if (read_message(packet, &message))
        session_message(session, packet, &message);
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
                               .word = message.type->name});
    if (message.type == buttons)
        fields_add(fields, (Field){.name = LITERAL("buttons"),
                                   .kind = FIELD_UNSIGNED,
                                   .bytes = rest,
                                   .number = message.numbers[INPUT_BITS]});
    else
        fields_add(
            fields,
            (Field){.name = LITERAL("text"), .kind = FIELD_TEXT, .bytes = rest, .content = rest});
    return packet->bytes;
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): the table of protocols declares it */
const Protocol protocol_bitscreen = {
    .name = "bitscreen",
    .messages = &messages,
    .game = true,
    .has_scene = true,
    .probe = probe,
    .probe_turn = 2,
    .starts_packet = starts_no_file,
    .frames = frames,
    .dissect = dissect,
    .walk = walk,
    .describe = describe,
};
