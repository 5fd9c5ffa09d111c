/* Traffic of no known game. Each packet is one message, which may be a document or a map file. */
#include "dissect/map/chunk_messages.h"
#include "dissect/map/reader.h"
#include "dissect/protocols/plain/document.h"
#include "dissect/protocols/plain/socket_io.h"
#include "dissect/session/session.h"
#include "dissect/session/shared.h"
#include "dissect/session/tree_fields.h"

enum {
    TEXT,
    BINARY,
};

enum {
    OPENING_PACKETS = 8,
};

static const MessageSet messages;

static const MessageType types[] = {{&messages, "text", TEXT}, {&messages, "binary", BINARY}};

static Value text(const Message *message)
{
    return message->type->code == TEXT ? bytes_value(message->content) : NO_VALUE;
}

static void summarize(Buffer *out, const Message *message, Bytes)
{
    if (message->type->code == TEXT)
        add_quoted_start(out, message->content);
}

static const MessageColumn columns[] = {{"text", KIND_TEXT, .get = text}};

static const MessageSet messages = {types,     COUNT_OF(types),  columns, COUNT_OF(columns),
                                    summarize, .has_names = true};

static Message whole_packet(const Packet *packet)
{
    return (Message){.type = &types[packet->text ? TEXT : BINARY],
                     .size = (uint32_t)packet->bytes.size,
                     .content = packet->bytes};
}

typedef struct {
    const MessageType *type;
    const MessageName *name;
    uint64_t bytes, sent_bytes;
    Nanos time;
} OpeningPacket;

typedef struct {
    Tree tree; /* of the packet in hand */
    bool has_tree;
    bool is_socket_io;
    uint64_t bytes_in[NOTATION_COUNT], all_bytes;
    int64_t msgpack_lead; /* how many more binary packets were MessagePack than were not */
    struct {
        const MessageName *name;
        uint32_t left;
    } attachments[2]; /* by Direction */
    OpeningPacket opening[OPENING_PACKETS];
    size_t opening_count;
} Plain;

static Plain *state_of(Session *session)
{
    if (!session->state)
        session->state = NEW(Plain);
    return session->state;
}

static void miss_polling(Session *session, const Packet *packet)
{
    session_report(session, FINDING_CAPTURE_MID_STREAM, place_in(packet, NO_OFFSET),
                   "the Socket.IO session began on HTTP polling, which is not read, so its init is "
                   "missing; give the client transports: ['websocket']");
    session_lose(session, (Loss){FROM_SERVER, SIZE_UNKNOWN});
}

static Notation read_document(Session *session, Plain *plain, const Packet *packet)
{
    Allowance *allowance = session_allowance(session);
    if (plain->is_socket_io) {
        plain->has_tree = document_read(&plain->tree, packet, NOTATION_SOCKET_IO, allowance);
        return NOTATION_SOCKET_IO;
    }
    plain->has_tree = document_read(&plain->tree, packet, NOTATION_JSON, allowance);
    if (plain->has_tree || !packet_is_telling(packet))
        return plain->has_tree ? NOTATION_JSON : NOTATION_OPAQUE;
    /* A short packet of any other format may pass for MessagePack by chance. */
    bool is_msgpack = document_read(&plain->tree, packet, NOTATION_MSGPACK, allowance);
    plain->msgpack_lead += is_msgpack ? 1 : -1;
    plain->has_tree = is_msgpack && plain->msgpack_lead >= 0;
    return plain->has_tree ? NOTATION_MSGPACK : NOTATION_OPAQUE;
}

static void follow_attachments(Plain *plain, Packet *packet)
{
    SocketIoPacket parts;
    if (packet->text && socket_io_read(packet->bytes, &parts) && parts.attachments) {
        plain->attachments[packet->from].name = packet->name;
        plain->attachments[packet->from].left = parts.attachments;
    } else if (!packet->text && plain->attachments[packet->from].left) {
        plain->attachments[packet->from].left--;
        packet->name = plain->attachments[packet->from].name;
    }
}

/* A connection is written in what most of its bytes are. */
static void count_notation(Connection *connection, Plain *plain, const Packet *packet)
{
    plain->bytes_in[packet->notation] += packet->bytes.size;
    plain->all_bytes += packet->bytes.size;
    connection->notation = NOTATION_OPAQUE;
    for (Notation notation = NOTATION_JSON; notation < NOTATION_COUNT; notation++)
        if (plain->bytes_in[notation] * 2 > plain->all_bytes)
            connection->notation = notation;
}

static void prepare(Session *session, Packet *packet)
{
    Plain *plain = state_of(session);
    plain->is_socket_io |=
        packet->text && !plain->is_socket_io && socket_io_is_evident(packet->bytes);
    packet->notation = read_document(session, plain, packet);
    Phrase digits;
    Bytes name;
    if (plain->has_tree &&
        document_name(&plain->tree, packet, session->dissector->options.name_key, &digits, &name))
        packet->name = names_intern(&session->dissector->names, name);
    if (plain->is_socket_io)
        follow_attachments(plain, packet);
    count_notation(session->connection, plain, packet);
    if (session->connection->protocol->game && packet->text && socket_io_is_probe(packet->bytes))
        miss_polling(session, packet);
}

static bool hide_secrets(const Packet *packet, Buffer *masked)
{
    return packet->text && socket_io_hide_id(packet->bytes, masked);
}

/* Without an init, what would have been one must still not count toward a rate. */
static void end_opening(Connection *connection, const Plain *plain)
{
    size_t largest = 0;
    for (size_t i = 0; i < plain->opening_count; i++)
        if (plain->opening[i].bytes > plain->opening[largest].bytes)
            largest = i;
    for (size_t i = 0; i < plain->opening_count && i <= largest; i++) {
        const OpeningPacket *packet = &plain->opening[i];
        Cost undone = {.play_bytes = -packet->sent_bytes};
        tallies_add(&connection->messages, packet->type, undone);
        if (packet->name)
            cost_add(name_costs_obtain(&connection->names, packet->name), undone);
        connection->play_start = packet->time;
    }
}

static void note_opening(Connection *connection, Plain *plain, const Packet *packet,
                         const Message *message)
{
    if (connection->protocol->game || packet->from == FROM_CLIENT || packet->bytes.size == 0 ||
        plain->opening_count == OPENING_PACKETS)
        return;
    plain->opening[plain->opening_count++] = (OpeningPacket){
        message->type, packet->name, message->size, packet->sent_bytes, packet->stamp.time};
    if (plain->opening_count == OPENING_PACKETS)
        end_opening(connection, plain);
}

typedef struct {
    Session *session;
    const Packet *packet;
} PayloadRoute;

static void pass_payload(void *context, const MessagePayload *payload)
{
    const PayloadRoute *route = context;
    session_payload(route->session, route->packet, payload);
}

/* Other protocols call this for their text packets, which are not prepared and have no state. */
static void dissect(Session *session, const Packet *packet)
{
    Message message = whole_packet(packet);
    session_message(session, packet, &message);
    if (session->connection->protocol->prepare == prepare) {
        Plain *plain = session->state;
        if (plain->has_tree)
            document_visit_payloads(&plain->tree, packet, pass_payload,
                                    &(PayloadRoute){session, packet});
        note_opening(session->connection, plain, packet, &message);
    }
    Map *map = map_read(packet->bytes, session_map_options(session));
    if (map)
        session_map(session, packet, map);
}

static void close_session(Session *session)
{
    Plain *plain = session->state;
    if (plain->opening_count < OPENING_PACKETS)
        end_opening(session->connection, plain);
    tree_free(&plain->tree);
    free(plain);
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    Message message = whole_packet(packet);
    visit(context, &message);
}

static void walk_payloads(const Packet *packet, PayloadVisitor *visit, void *context)
{
    Tree tree = {};
    if (document_read(&tree, packet, packet->notation, nullptr))
        document_visit_payloads(&tree, packet, visit, context);
    tree_free(&tree);
}

static Bytes describe(const Packet *packet, uint32_t, Fields *fields, Buffer *)
{
    Bytes type = bytes_of_text(whole_packet(packet).type->name);
    Tree tree = {.listed_scalars = MOST_NUMBERS_LISTED};
    bool is_document = document_read(&tree, packet, packet->notation, nullptr);
    if (!is_document || packet->text)
        fields_add(fields, (Field){.name = type,
                                   .kind = packet->text ? FIELD_TEXT : FIELD_BYTES,
                                   .bytes = packet->bytes,
                                   .content = packet->bytes});
    if (is_document)
        tree_list_fields(&tree, tree_root(&tree),
                         packet->name ? packet->name->text : LITERAL("value"), nullptr, fields);
    tree_free(&tree);
    return packet->bytes;
}

#define PLAIN_PROTOCOL                                                                            \
    .name = "websocket", .messages = &messages, .hide_secrets = hide_secrets, .prepare = prepare, \
    .dissect = dissect, .close = close_session, .walk = walk, .walk_payloads = walk_payloads,     \
    .describe = describe

const Protocol protocol_websocket = {PLAIN_PROTOCOL};
/* NOLINTNEXTLINE(misc-use-internal-linkage): the table of protocols declares it */
const Protocol protocol_any_game = {PLAIN_PROTOCOL, .game = true,
                                    .init_lookahead = OPENING_PACKETS};
const Protocol protocol_map = {.name = "map", .messages = &chunk_messages, .game = true};
