#include "dissect/session.h"

#include "dissect/base/text.h"
#include "dissect/early.h"
#include "dissect/shared.h"

enum {
    /* A frame this long has a 16-bit length, which chance does not get right. */
    CONVINCING_PACKET_BYTES = 126,
    MOST_FALSE_PACKETS = 3,
    /* A few bytes may inflate to millions of faults, and each takes as long as inflating this. */
    FINDING_COST = 512,
};

static bool id_is_selected(const Session *session)
{
    uint32_t wanted = session->dissector->options.connection;
    return !wanted || wanted == session->connection->id;
}

Session *session_open(Dissector *dissector, Origin origin, Stamp stamp)
{
    dissector_advance(dissector, stamp);
    Session *session = NEW(Session);
    session->dissector = dissector;
    session->connection = NEW(Connection);
    *session->connection = (Connection){.id = ++dissector->connections,
                                        .references = 1,
                                        .origin = origin,
                                        .protocol = &protocol_tcp,
                                        .first_time = stamp.time,
                                        .last_time = stamp.time,
                                        .open = true};
    session->selected = id_is_selected(session) && !dissector->options.path;
    return session;
}

void session_close(Session *session)
{
    Connection *connection = session->connection;
    const Sink *sink = &session->dissector->sink;
    if (session->early)
        early_close(session);
    init_close(session, session->dissector->now.time);
    if (session->state)
        connection->protocol->close(session);
    connection->open = false;
    if (session->selected && sink->closed)
        sink->closed(sink->context, connection);
    connection_release(connection);
    free(session);
}

bool session_set_path(Session *session, Bytes url)
{
    const DissectOptions *options = &session->dissector->options;
    Buffer path = {0};
    text_add_path(&path, url, options->show_secrets);
    Bytes query = buffer_bytes(&path);
    Bytes wanted = options->path ? bytes_of_text(options->path) : NO_BYTES;
    bool matches =
        !options->path || bytes_equal(bytes_split(&query, '?'), bytes_split(&wanted, '?'));
    if (matches || !session->selected) {
        free(session->connection->path);
        session->connection->path = memory_copy(buffer_bytes(&path));
    }
    buffer_free(&path);
    matches = matches && id_is_selected(session);
    session->selected |= matches;
    return matches;
}

void session_adopt(Session *session, const Protocol *protocol)
{
    Connection *connection = session->connection;
    if (protocol != connection->protocol) {
        free(connection->messages); /* counted while it passed for plain WebSocket */
        connection->messages = NULL;
    }
    connection->protocol = protocol;
    connection->game |= protocol->game;
    if (protocol->init_role)
        init_open(session);
}

void session_upgrade(Session *session, const Protocol *known, Nanos time)
{
    session->connection->upgrade_time = time;
    if (session->dissector->options.protocol)
        known = session->dissector->options.protocol;
    session_adopt(session, known ? known : &protocol_websocket);
    if (!known && session->selected)
        session->early = early_new();
}

/* Payload bytes can pass for the header of a short frame that ends where the true frame does. */
static bool is_believable(const Protocol *protocol, const Packet *packet)
{
    if (packet->boundary == BOUNDARY_KNOWN)
        return true;
    bool at_segment = packet->boundary == BOUNDARY_AT_SEGMENT;
    if (protocol->frames && packet_is_telling(packet))
        return protocol->frames(packet);
    return at_segment || packet->bytes.size >= CONVINCING_PACKET_BYTES;
}

/* One false frame may lead to another before the true ones begin. */
static bool passes_doubt(Session *session, const Packet *packet)
{
    const Protocol *protocol = session->connection->protocol;
    uint8_t *doubts = &session->doubts[packet->from];
    bool believed = is_believable(protocol, packet);
    if (believed && *doubts && *doubts < MOST_FALSE_PACKETS && protocol->frames &&
        packet_is_telling(packet))
        believed = protocol->frames(packet);
    *doubts = believed ? 0 : (uint8_t)LESSER(*doubts + 1, MOST_FALSE_PACKETS);
    return believed;
}

static void count_packet(Connection *connection, const Packet *packet)
{
    Traffic *traffic = &connection->traffic[packet->from];
    traffic->count++;
    traffic->bytes += packet->bytes.size;
    traffic->wire_bytes += packet->wire_bytes;
    traffic->largest = GREATER(traffic->largest, packet->bytes.size);
    connection->last_time = GREATER(connection->last_time, packet->stamp.time);
}

void session_deliver(Session *session, Packet *packet)
{
    Connection *connection = session->connection;
    const Sink *sink = &session->dissector->sink;
    if (!passes_doubt(session, packet))
        return;
    packet->number = ++session->packets;
    count_packet(connection, packet);
    bool watched = connection->init.state == INIT_OPEN && packet->from == FROM_SERVER;
    if (watched)
        init_before_packet(session, packet);
    if (sink->packet)
        sink->packet(sink->context, connection, packet);
    connection->protocol->dissect(session, packet);
    if (sink->packet_done)
        sink->packet_done(sink->context, connection, packet);
    if (watched)
        init_after_packet(session);
}

void session_packet(Session *session, Packet *packet)
{
    if (session->connection->origin != ORIGIN_CAPTURE)
        dissector_advance(session->dissector, packet->stamp);
    if (session->early)
        early_add_packet(session, packet);
    else if (session->selected)
        session_deliver(session, packet);
}

void session_deliver_loss(Session *session, Loss loss)
{
    Connection *connection = session->connection;
    bool hurt_init = loss.from == FROM_SERVER && init_lose(session, loss.size);
    connection->missing |= hurt_init || !loss.at_end;
    session->from_start &= loss.from == FROM_SERVER || loss.at_end;
    if (loss.size != SIZE_UNKNOWN) {
        Traffic *traffic = &connection->traffic[loss.from];
        traffic->largest = GREATER(traffic->largest, loss.size);
        session->packets++;
    }
    if (connection->protocol->forget)
        connection->protocol->forget(session, loss.from);
}

void session_lose(Session *session, Loss loss)
{
    if (session->early)
        early_add_loss(session, loss);
    else if (session->selected)
        session_deliver_loss(session, loss);
}

void session_tick(Session *session, Nanos now)
{
    if (session->early)
        early_tick(session, now);
}

void session_deliver_finding(Session *session, const Finding *finding)
{
    const Sink *sink = &session->dissector->sink;
    session->connection->missing |= finding_is_limit(finding->code);
    if (sink->finding)
        sink->finding(sink->context, finding);
}

void session_report(Session *session, FindingCode code, Place place, const char *format, ...)
{
    if (!session->selected)
        return;
    allowance_spend(session_allowance(session), FINDING_COST);
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    Finding finding = {code,
                       finding_kinds[code].severity,
                       session->connection,
                       place.stamp,
                       place.packet,
                       place.offset,
                       place.sprite,
                       place.label,
                       buffer_text(&text)};
    if (session->early && !place.packet)
        early_add_finding(session, &finding);
    else
        session_deliver_finding(session, &finding);
    buffer_free(&text);
}

Allowance *session_allowance(const Session *session)
{
    return &session->dissector->allowance;
}

void session_report_refusal(Session *session, Place place, const char *what)
{
    session_report(session, FINDING_LIMIT_INFLATION, place, "%s is not checked: %s", what,
                   allowance_refusal(session_allowance(session)));
}

void session_messages(Session *session, const Packet *packet, const Message *messages, size_t count)
{
    Connection *connection = session->connection;
    const Sink *sink = &session->dissector->sink;
    if (!connection->messages)
        connection->messages = memory_zeroed(MESSAGE_TYPE_COUNT, sizeof(Tally));
    Tally *tallies = connection->messages;
    /* Runs of one type add up in registers. Adding each to memory would wait for the last. */
    for (size_t i = 0; i < count;) {
        MessageType type = messages[i].type;
        size_t first = i;
        uint64_t bytes = 0;
        while (i < count && messages[i].type == type)
            bytes += messages[i++].size;
        tally_add(&tallies[type], (Tally){i - first, bytes});
    }
    if (sink->messages)
        sink->messages(sink->context, connection, packet, messages, count);
}

void session_ping(Session *session, Direction from, Bytes payload)
{
    const Sink *sink = &session->dissector->sink;
    if (sink->ping)
        sink->ping(sink->context, from, payload);
}

void session_close_frame(Session *session, Direction from)
{
    const Sink *sink = &session->dissector->sink;
    session->closed = true;
    if (sink->close_frame)
        sink->close_frame(sink->context, from);
}

MapOptions session_map_options(Session *session)
{
    const DissectOptions *options = &session->dissector->options;
    return (MapOptions){options->map_format, options->tile_codes,
                        session->connection->origin == ORIGIN_FILE, &session->map_trials,
                        session_allowance(session)};
}

void session_map(Session *session, const Packet *packet, Map *map)
{
    Connection *connection = session->connection;
    const Sink *sink = &session->dissector->sink;
    connection->game = true;

    connection->maps++;
    if (connection->path && !map->path)
        map->path = memory_copy(bytes_of_text(connection->path));
    Place place = place_in(packet, packet->number ? (int64_t)map->offset : NO_OFFSET);
    FOR_EACH (fault, map->faults) {
        Phrase more = fault->count > 1
                          ? phrase(" (and %llu more)", (unsigned long long)fault->count - 1)
                          : (Phrase){""};
        session_report(session, fault->code, place, "%s: %s%s", map->format->name, fault->text,
                       more.text);
    }
    if (session->selected && sink->map)
        sink->map(sink->context, connection, packet, map);
    map_release(map);
}
