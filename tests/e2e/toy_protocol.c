/* A whole protocol, added as docs/architecture.md says: this file, and one row in the table.
 *
 * A packet is "TOY" and then messages of a kind byte and a u16. A `board` is the init, and a `move`
 * is play.
 */
#include "dissect/base/cursor.h"
#include "dissect/session/session.h"

enum {
    BOARD = 0,
    MOVE = 1,
    MAGIC_BYTES = 3,
    MESSAGE_BYTES = 3,
};

static const MessageSet messages;

static const MessageType types[] = {{&messages, "toy-board", BOARD}, {&messages, "toy-move", MOVE}};

static Value squares(const Message *message)
{
    return integer_value(message->numbers[0]);
}

static void summarize(Buffer *out, const Message *message, Bytes)
{
    add_named_number(out, "squares ", message->numbers[0]);
}

static const MessageColumn columns[] = {{"squares", KIND_COUNT, .get = squares}};

static const MessageSet messages = {types, COUNT_OF(types), columns, COUNT_OF(columns), summarize};

static bool starts_packet(Bytes head, Direction *)
{
    return bytes_start_with(LITERAL("TOY"), bytes_head(head, MAGIC_BYTES));
}

static bool probe(const Evidence *evidence)
{
    return evidence->count && bytes_start_with(evidence->packets[0].bytes, LITERAL("TOY"));
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    Cursor cursor = cursor_of(bytes_skip(packet->bytes, MAGIC_BYTES));
    while (cursor.left >= MESSAGE_BYTES) {
        Message message = {.offset = (uint32_t)(packet->bytes.size - cursor.left),
                           .size = MESSAGE_BYTES};
        message.type = &types[cursor_u8(&cursor) == BOARD ? BOARD : MOVE];
        message.numbers[0] = cursor_u16le(&cursor);
        visit(context, &message);
    }
}

typedef struct {
    Session *session;
    const Packet *packet;
} Destination;

static void report(void *context, const Message *message)
{
    const Destination *to = context;
    session_message(to->session, to->packet, message);
}

static void dissect(Session *session, const Packet *packet)
{
    walk(packet, report, &(Destination){session, packet});
}

static InitRole init_role(Session *, const Packet *packet)
{
    return bytes_start_with(packet->bytes, LITERAL("TOY\0")) ? ROLE_WHOLE : ROLE_PLAY;
}

static Bytes describe(const Packet *packet, uint32_t offset, Fields *fields, Buffer *)
{
    Bytes bytes = bytes_head(bytes_skip(packet->bytes, offset), MESSAGE_BYTES);
    fields_add(fields, (Field){.name = LITERAL("message"), .kind = FIELD_BYTES, .bytes = bytes});
    return packet->bytes;
}

/* NOLINTNEXTLINE(misc-use-internal-linkage): the table of protocols declares it */
const Protocol protocol_toy = {
    .name = "toy",
    .messages = &messages,
    .game = true,
    .probe = probe,
    .starts_packet = starts_packet,
    .init_role = init_role,
    .dissect = dissect,
    .walk = walk,
    .describe = describe,
};
