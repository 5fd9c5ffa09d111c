#include "dissect/session/init.h"

#include "dissect/session/shared.h"

enum {
    ENDING_EMPTY_RUN = 3,
};

static void end(Session *session, InitState state)
{
    Connection *connection = session->connection;
    connection->init.state = state;
    connection->init.sprites_off = connection->sprites_off;
    if (session->selected)
        sink_init_ended(session->sink, connection);
}

static void end_by_packet(Session *session)
{
    session->connection->init.end_seen = true;
    end(session, INIT_COMPLETE);
}

void init_open(Session *session)
{
    session->connection->init.state = INIT_OPEN;
    if (session->connection->missing)
        end(session, INIT_INCOMPLETE);
}

static InitRole planned_role(const Session *session, const Packet *packet)
{
    uint32_t given = session->dissector->options.init_packets;
    uint64_t number = session->connection->init.packets + 1,
             last = given ? given : session->init.planned_packets;
    if (packet->bytes.size == 0 || number > last)
        return ROLE_NONE;
    if (number < last)
        return ROLE_PART;
    return given || session->init.plan_is_final ? ROLE_LAST : ROLE_WHOLE;
}

static InitRole role_of(Session *session, const Packet *packet)
{
    const Connection *connection = session->connection;
    if (connection->origin == ORIGIN_FILE)
        return ROLE_LAST;
    if (connection->baseline)
        return ROLE_PART;
    if (connection->protocol->init_lookahead)
        return planned_role(session, packet);
    if (!packet_is_telling(packet))
        return packet->text ? ROLE_NONE : ROLE_EMPTY;
    InitRole role = connection->protocol->init_role(session, packet);
    uint32_t wanted = session->dissector->options.init_packets;
    if (wanted && role != ROLE_NONE)
        return connection->init.packets + 1 == wanted ? ROLE_LAST : ROLE_PART;
    return role;
}

void init_before_packet(Session *session, Packet *packet)
{
    Init *init = &session->connection->init;
    InitTracker *tracker = &session->init;
    InitRole role = role_of(session, packet);
    tracker->last_heard = packet->stamp.time;
    if (role == ROLE_NONE)
        return;
    tracker->empty_run = role == ROLE_EMPTY ? tracker->empty_run + 1 : 0;
    if (role == ROLE_PLAY || (tracker->empty_run >= ENDING_EMPTY_RUN && init->may_end)) {
        end_by_packet(session);
    } else if (role != ROLE_EMPTY) {
        packet->init = true;
        init->packets++;
        init->bytes += packet->bytes.size;
        init->wire_bytes += packet->wire_bytes;
        init->sent_bytes += packet->sent_bytes;
        init->last_time = session->connection->play_start = packet->stamp.time;
        init->may_end = role != ROLE_PART;
        tracker->ends_after_packet = role == ROLE_LAST;
    }
}

void init_after_packet(Session *session)
{
    if (session->init.ends_after_packet && session->connection->init.state == INIT_OPEN)
        end_by_packet(session);
}

void init_lose(Session *session, Loss loss)
{
    Init *init = &session->connection->init;
    const Protocol *protocol = session->connection->protocol;
    if (init->state != INIT_OPEN)
        return;
    if (init->may_end && protocol->was_play && protocol->was_play(&loss)) {
        end_by_packet(session);
        return;
    }
    /* After an init that may end, what the recording's end cuts off may as well be play. */
    init->stops_short =
        !init->may_end || (loss.size != SIZE_UNKNOWN && loss.size >= INIT_CONTINUATION_BYTES);
    end(session, INIT_INCOMPLETE);
}

/* Whether the init is all there if nothing more comes. The packets of a baseline or of
 * --init-packets are taken at their word. */
static bool may_be_whole(const Session *session)
{
    const Connection *connection = session->connection;
    bool is_given = connection->baseline || session->dissector->options.init_packets;
    return connection->init.may_end || (is_given && connection->init.packets);
}

static bool is_over(const Session *session, Nanos now)
{
    const Connection *connection = session->connection;
    bool server_failed = ended_by(&connection->end, FROM_SERVER) && connection->end.is_fault;
    Nanos last_heard = session->init.last_heard;
    if (server_failed)
        return connection->last_time - last_heard >= SECOND;
    return connection->end.how != END_OPEN || (now - last_heard >= SECOND && !connection->baseline);
}

void init_close(Session *session, Nanos now)
{
    Connection *connection = session->connection;
    if (connection->init.state != INIT_OPEN)
        return;
    /* The file is a client's packet, or the handshake carried no data. */
    if (connection->origin == ORIGIN_FILE || (session->packets == 0 && !connection->missing)) {
        connection->init.state = INIT_NONE;
        return;
    }
    connection->init.stops_short = !may_be_whole(session);
    end(session, may_be_whole(session) && is_over(session, now) ? INIT_COMPLETE : INIT_INCOMPLETE);
}
