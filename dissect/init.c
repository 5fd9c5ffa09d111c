#include "dissect/init.h"

#include "dissect/session.h"
#include "dissect/shared.h"

enum {
    ENDING_EMPTY_RUN = 3,
};

static void end(Session *session, InitState state)
{
    const Sink *sink = &session->dissector->sink;
    session->connection->init.state = state;
    if (session->selected && sink->init_ended)
        sink->init_ended(sink->context, session->connection);
}

void init_open(Session *session)
{
    session->connection->init.state = INIT_OPEN;
    if (session->connection->missing)
        end(session, INIT_INCOMPLETE);
}

static InitRole role_of(Session *session, const Packet *packet)
{
    const Connection *connection = session->connection;
    if (connection->origin == ORIGIN_FILE)
        return ROLE_LAST;
    if (connection->baseline)
        return ROLE_PART;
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
        end(session, INIT_COMPLETE);
    } else if (role != ROLE_EMPTY) {
        packet->init = true;
        init->packets++;
        init->bytes += packet->bytes.size;
        init->wire_bytes += packet->wire_bytes;
        init->last_time = packet->stamp.time;
        init->may_end = role != ROLE_PART;
        tracker->ends_after_packet = role == ROLE_LAST;
    }
}

void init_after_packet(Session *session)
{
    if (session->init.ends_after_packet)
        end(session, INIT_COMPLETE);
}

bool init_lose(Session *session, uint64_t size)
{
    const Init *init = &session->connection->init;
    if (init->state != INIT_OPEN)
        return false;
    bool was_play = init->may_end && size < INIT_CONTINUATION_BYTES;
    end(session, was_play ? INIT_COMPLETE : INIT_INCOMPLETE);
    return !was_play;
}

void init_close(Session *session, Nanos now)
{
    Connection *connection = session->connection;
    if (connection->origin == ORIGIN_FILE && connection->init.state == INIT_OPEN)
        connection->init.state = INIT_NONE; /* the file is a client's packet */
    if (connection->init.state != INIT_OPEN)
        return;
    bool silent = now - session->init.last_heard >= SECOND && !connection->baseline;
    end(session,
        connection->init.packets && (session->closed || silent) ? INIT_COMPLETE : INIT_INCOMPLETE);
}
