#include "dissect/session/detection.h"

#include "dissect/base/limits.h"
#include "dissect/codec/tree_readers.h"
#include "dissect/session/audition.h"
#include "dissect/session/backlog.h"
#include "dissect/session/lookahead.h"
#include "dissect/session/shared.h"

enum {
    ENOUGH_SERVER_PACKETS = 8,
    MOST_EVENTS = 64,
    MOST_BYTES = 8 * MIB,
};

static constexpr Nanos LONGEST_WAIT = SECOND;

typedef struct {
    Backlog backlog;
    size_t telling[2]; /* by Direction */
    bool lost;
    bool is_resumed; /* after packets that said nothing */
} Detection;

static void begin_detection(Session *session);

static Detection *detection_of(const Session *session)
{
    return session->held;
}

static void decide(Session *session, const Protocol *protocol, bool for_good)
{
    Detection *detection = detection_of(session);
    session->hold = nullptr;
    session_adopt(session, protocol);
    audition_begin(session);
    /* A guess from the path or the client alone must not bind other connections. */
    if (protocol->game && detection->telling[FROM_SERVER])
        account_add_path(session->dissector->account, session->connection);
    backlog_replay(&detection->backlog, session);
    backlog_free(&detection->backlog);
    free(detection);
    if (for_good)
        return;
    begin_detection(session);
    detection_of(session)->is_resumed = true;
}

/* What another connection has shown this server and path to speak goes before any guess. */
static const Protocol *detect(const Session *session, bool enough)
{
    const Backlog *backlog = &detection_of(session)->backlog;
    const Protocol *known = account_game_at(session->dissector->account, session->connection);
    if (known)
        return known;
    return protocol_detect(&(Evidence){backlog->packets.items, backlog->packets.count,
                                       connection_bare_path(session->connection), enough, false});
}

/* Text and empty packets say nothing, and a game may yet follow them. */
static void stop_waiting(Session *session)
{
    const Protocol *game = detect(session, true);
    decide(session, game ? game : &protocol_websocket,
           game || detection_of(session)->telling[FROM_SERVER]);
}

static bool is_full(const Detection *detection)
{
    return detection->backlog.events.count >= MOST_EVENTS ||
           detection->backlog.bytes >= MOST_BYTES ||
           detection->telling[FROM_SERVER] >= ENOUGH_SERVER_PACKETS;
}

static void tick(Session *session, Nanos now)
{
    const Detection *detection = detection_of(session);
    bool awaits_server = detection->telling[FROM_CLIENT] && !detection->telling[FROM_SERVER];
    if (detection->backlog.packets.count && !awaits_server &&
        now - detection->backlog.packets.items[0].stamp.time >= LONGEST_WAIT)
        stop_waiting(session);
}

/* A game of text alone would otherwise be held for ever, a second at a time. */
static void pass_at_once(Session *session, Packet packet)
{
    const Hold *hold = session->hold;
    session->hold = nullptr;
    session_pass_packet(session, &packet);
    session->hold = hold;
}

static void add_packet(Session *session, const Packet *packet)
{
    Detection *detection = detection_of(session);
    if (detection->is_resumed && detection->backlog.events.count == 0 &&
        !packet_is_telling(packet)) {
        pass_at_once(session, *packet);
        return;
    }
    backlog_add_packet(&detection->backlog, packet);
    detection->telling[packet->from] += packet_is_telling(packet);
    const Protocol *game = nullptr;
    if (packet_is_telling(packet) && packet->from == FROM_SERVER)
        game = detect(session, false);
    if (game) {
        decide(session, game, true);
    } else if (is_full(detection)) {
        stop_waiting(session);
    } else {
        backlog_copy_last(&detection->backlog);
        tick(session, packet->stamp.time);
    }
}

static void add_loss(Session *session, Loss loss)
{
    detection_of(session)->lost = true;
    backlog_add_loss(&detection_of(session)->backlog, loss);
    if (is_full(detection_of(session)))
        stop_waiting(session);
}

static void add_finding(Session *session, const Finding *finding)
{
    backlog_add_finding(&detection_of(session)->backlog, finding);
    if (is_full(detection_of(session)))
        stop_waiting(session);
}

static bool has_documents(const Session *session)
{
    FOR_EACH (packet, detection_of(session)->backlog.packets)
        if (bytes_are_document(packet->bytes))
            return true;
    return session->connection->notation != NOTATION_OPAQUE;
}

static void conclude(Session *session)
{
    const Protocol *game = detect(session, true);
    /* With all its packets lost, a connection to a game's path is still game traffic that is
     * missing. */
    bool lost = detection_of(session)->lost || session->connection->missing;
    if (!game && lost && !detection_of(session)->telling[FROM_SERVER] && !has_documents(session))
        game = protocol_of_path(connection_bare_path(session->connection));

    /* Of a first packet that is cut off, nobody can say that it was play. */
    if (!game && lost && session->packets + detection_of(session)->backlog.packets.count == 0)
        session_miss(session, CAUSE_CUT_OFF);
    decide(session, game ? game : &protocol_websocket, true);
}

static void begin_detection(Session *session)
{
    static const Hold hold = {add_packet, add_loss, add_finding, tick, conclude};
    assert(!session->hold);
    session->hold = &hold;
    session->held = NEW(Detection);
}

void session_upgrade(Session *session, const Protocol *known, Nanos time)
{
    Connection *connection = session->connection;
    const DissectOptions *options = &session->dissector->options;
    connection->upgrade_time = time;
    session->ruled_out |= !session->selected && connection->path;

    if (options->protocol)
        known = options->protocol;
    session_adopt(session, known ? known : &protocol_websocket);
    connection->play_start = time;
    if (connection->protocol->init_lookahead && session->selected && !connection->baseline &&
        !options->init_packets)
        lookahead_begin(session);
    else
        audition_begin(session);
    if (!known && session->selected)
        begin_detection(session);
}
