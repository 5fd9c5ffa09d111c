#include "dissect/session/session.h"

#include <inttypes.h>

#include "dissect/base/text.h"
#include "dissect/base/url.h"
#include "dissect/session/init.h"
#include "dissect/session/shared.h"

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
    Session *session = dissector_connection_state(dissector, sizeof(Session));
    session->dissector = dissector;
    dissector->open_sessions++;
    session->main_streams[FROM_SERVER] = session->main_streams[FROM_CLIENT] = DATAGRAMS;
    session->sink = dissector->options.audience == AUDIENCE_ALL ? &dissector->sink : nullptr;
    session->connection = dissector_connection_state(dissector, sizeof(Connection));
    *session->connection = (Connection){.id = ++dissector->connections,
                                        .references = 1,
                                        .origin = origin,
                                        .protocol = &protocol_none,
                                        .first_time = stamp.time,
                                        .last_time = stamp.time,
                                        .open = true};
    session->selected = id_is_selected(session) && !dissector->options.path;
    session->ruled_out = !id_is_selected(session);
    return session;
}

void session_close(Session *session)
{
    Connection *connection = session->connection;
    assert(connection->open);
    while (session->hold)
        session->hold->close(session);
    init_close(session, session->dissector->now.time);
    if (session->state)
        connection->protocol->close(session);
    connection->missing |= ledger_unread(&connection->ledger) > 0;
    connection->open = false;
    if (!session->ruled_out)
        account_close(session->dissector->account, connection);
    if (session->selected)
        sink_closed(session->sink, connection);
    slots_clear(&connection->sink_states);
    connection_release(connection);
    session->dissector->open_sessions--;
    secrets_free(&session->secrets);
    free(session);
}

void session_end(Session *session, Ending end)
{
    if (session->connection->end.how == END_OPEN)
        session->connection->end = end;
}

void session_explain(Session *session, Cause cause)
{
    Ledger *ledger = &session->connection->ledger;
    if (ledger->cause == CAUSE_UNRECOGNISED || cause == CAUSE_ENCRYPTED)
        ledger->cause = cause;
}

void session_miss(Session *session, Cause cause)
{
    session_explain(session, cause);
    session->connection->missing = true;
}

static bool path_is_selected(const Session *session, Bytes bare_path)
{
    const char *wanted = session->dissector->options.path;
    if (!wanted)
        return true;
    Buffer bare_wanted = {};
    url_add_bare_path(&bare_wanted, bytes_of_text(wanted));
    bool same = bytes_equal(bare_path, buffer_bytes(&bare_wanted));
    buffer_free(&bare_wanted);
    return same;
}

bool session_set_path(Session *session, Bytes url)
{
    Connection *connection = session->connection;
    Bytes target = url_parse(url).target;
    Buffer path = {}, bare_path = {};
    url_add_target(&path, target, session->dissector->options.show_secrets);
    url_add_bare_path(&bare_path, target);
    bool matches = path_is_selected(session, buffer_bytes(&bare_path));
    if (matches || !session->selected) {
        free(connection->path);
        free(connection->bare_path);
        connection->path = memory_copy(buffer_bytes(&path));
        connection->bare_path = memory_copy(buffer_bytes(&bare_path));
    }
    buffer_free(&path);
    buffer_free(&bare_path);
    matches = matches && id_is_selected(session);
    session->selected |= matches;
    return matches;
}

void session_keep_secrets(Session *session, Secrets *of_headers, Bytes url)
{
    if (session->dissector->options.show_secrets)
        return;
    secrets_free(&session->secrets);
    session->secrets = *of_headers;
    *of_headers = (Secrets){};
    secrets_add_url(&session->secrets, url);
}

/* What was counted while it passed for plain WebSocket. */
static void forget_protocol(Session *session)
{
    Connection *connection = session->connection;
    if (session->state)
        connection->protocol->close(session);
    session->state = nullptr;
    tallies_free(&connection->messages);
    id_table_clear(&connection->names);
    connection->notation = NOTATION_OPAQUE;
}

void session_adopt(Session *session, const Protocol *protocol)
{
    Connection *connection = session->connection;
    if (protocol != connection->protocol)
        forget_protocol(session);
    connection->protocol = protocol;
    connection->game |= protocol->game;
    if (protocol->init_role || protocol->init_lookahead)
        init_open(session);
    if (protocol->game && session->selected)
        account_add_game(session->dissector->account, connection);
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
    traffic->sent_bytes += packet->sent_bytes;
    connection->compression |= packet->compression;
    traffic->largest = GREATER(traffic->largest, packet->bytes.size);
    connection->last_time = GREATER(connection->last_time, packet->stamp.time);
}

static void dissect(Session *session, Packet *packet)
{
    Connection *connection = session->connection;
    packet->number = ++session->packets;
    packet->inflated_bytes = (uint32_t)packet->bytes.size;
    if (!(packet->compression & COMPRESSED_BY_DEFLATE))
        packet->sent_bytes = packet->inflated_bytes;
    if (session->main_streams[packet->from] == DATAGRAMS)
        session->main_streams[packet->from] = packet->stream;
    packet->may_overtake =
        packet_is_datagram(packet) || packet->stream != session->main_streams[packet->from];
    if (connection->protocol->prepare)
        connection->protocol->prepare(session, packet);
    count_packet(connection, packet);
    bool watched = connection->init.state == INIT_OPEN && packet->from == FROM_SERVER &&
                   !packet_is_datagram(packet);
    if (watched)
        init_before_packet(session, packet);
    pace_add(&session->paces[packet->from], connection, packet);
    sink_packet(session->sink, connection, packet);
    connection->protocol->dissect(session, packet);
    sink_packet_done(session->sink, connection, packet);
    if (watched)
        init_after_packet(session);
}

void session_pass_packet(Session *session, Packet *packet)
{
    const Protocol *protocol = session->connection->protocol;
    assert(protocol->dissect || !session->selected);
    if (session->hold) {
        session->hold->packet(session, packet);
        return;
    }
    if (!session->selected || !passes_doubt(session, packet))
        return;
    session->connection->ledger.credited += packet->wire_bytes;
    Buffer masked = {};
    if (!protocol->hide_secrets || session->dissector->options.show_secrets ||
        !protocol->hide_secrets(packet, &masked)) {
        dissect(session, packet);
        return;
    }
    Packet hidden = *packet;
    hidden.bytes = buffer_bytes(&masked);
    dissect(session, &hidden);
    buffer_free(&masked);
}

void session_packet(Session *session, Packet *packet)
{
    session->connection->untimed |= session->dissector->untimed;
    session->connection->clock_steps = session->dissector->clock_steps;
    if (!session->secrets.tokens.sorted.count ||
        !secrets_occur(&session->secrets, packet->bytes, packet->text)) {
        session_pass_packet(session, packet);
        return;
    }
    Packet masked = *packet;
    uint8_t *copy = memory_copy(packet->bytes);
    secrets_mask(&session->secrets, copy, packet->bytes.size, packet->text);
    masked.bytes.data = copy;
    session_pass_packet(session, &masked);
    free(copy);
}

void session_lose(Session *session, Loss loss)
{
    Connection *connection = session->connection;
    if (session->hold) {
        session->hold->loss(session, loss);
        return;
    }
    connection->missing |= !loss.at_end;
    session->paces[loss.from] = (Pace){};
    /* No game can rely on a datagram, so nothing that follows depends on one. */
    if (!session->selected || loss.stream == DATAGRAMS)
        return;
    if (loss.from == FROM_SERVER)
        init_lose(session, loss);
    session->from_start &= loss.from == FROM_SERVER || loss.at_end;
    if (loss.size != SIZE_UNKNOWN) {
        Traffic *traffic = &connection->traffic[loss.from];
        traffic->largest = GREATER(traffic->largest, loss.size);
        session->packets++;
    }
    if (connection->protocol->forget)
        connection->protocol->forget(session, loss.from);
}

void session_tick(Session *session, Nanos now)
{
    if (session->hold && session->hold->tick)
        session->hold->tick(session, now);
}

void session_pass_finding(Session *session, const Finding *finding)
{
    if (session->hold) {
        session->hold->finding(session, finding);
        return;
    }
    session->connection->missing |= finding_is_limit(finding->code);
    if (finding->code == FINDING_LIMIT_INFLATION)
        init_lose(session, (Loss){FROM_SERVER, SIZE_UNKNOWN});
    if (session->selected)
        sink_finding(session->sink, finding);
}

void session_report(Session *session, FindingCode code, Place place, const char *format, ...)
{
    session_explain(session, finding_cause(code));
    if (!session->selected)
        return;
    allowance_spend(session_allowance(session), FINDING_COST);
    Buffer text = {};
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

    session_pass_finding(session, &finding);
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

void session_tally(Session *session, const Packet *packet, const Message *first, size_t count)
{
    Connection *connection = session->connection;
    uint64_t bytes = messages_size(first, count);
    uint64_t sent = packet_sent_share(packet, bytes);
    Cost cost = {count + first->followers, bytes, sent, packet->init ? 0 : sent};
    tallies_add(&connection->messages, first->type, cost);
    if (packet->name)
        cost_add(name_costs_obtain(&connection->names, packet->name), cost);
}

void session_pass_messages(Session *session, const Packet *packet, const Message *messages,
                           size_t count)
{
    sink_messages(session->sink, session->connection, packet, messages, count);
}

void session_message(Session *session, const Packet *packet, const Message *message)
{
    session_tally(session, packet, message, 1);
    session_pass_messages(session, packet, message, 1);
}

void session_payload(Session *session, const Packet *packet, const MessagePayload *payload)
{
    sink_payload(session->sink, session->connection, packet, payload);
}

MapOptions session_map_options(Session *session)
{
    const DissectOptions *options = &session->dissector->options;
    return (MapOptions){.format = options->map_format,
                        .tile_codes = options->tile_codes,
                        .is_file = session->connection->origin == ORIGIN_FILE,
                        .trials = &session->map_trials,
                        .allowance = session_allowance(session)};
}

void session_map(Session *session, const Packet *packet, Map *map)
{
    Connection *connection = session->connection;

    if (!map->in_doubt) {
        connection->game = true;
        connection->maps++;
        account_add_game(session->dissector->account, connection);
    }
    if (connection->path && !map->path)
        map->path = memory_copy(bytes_of_text(connection->path));
    Place place = place_in(packet, packet->number ? (int64_t)map->offset : NO_OFFSET);
    FOR_EACH (fault, map->faults) {
        Phrase more =
            fault->count > 1 ? phrase(" (and %" PRIu64 " more)", fault->count - 1) : (Phrase){""};
        session_report(session, fault->code, place, "%s: %s%s", map->format->name, fault->text,
                       more.text);
    }
    Packet carrier = *packet;
    if (!packet->inflated_bytes && map->layers.count) { /* it is a file or a body, and all map */
        carrier.sent_bytes = (uint32_t)LESSER(map->wire_bytes, UINT32_MAX);
        carrier.inflated_bytes = (uint32_t)LESSER(LAST(map->layers).bytes, UINT32_MAX);
    }
    if (session->selected && !map->in_doubt)
        sink_map(session->sink, connection, &carrier, map);
    map_release(map);
}
