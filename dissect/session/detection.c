#include "dissect/session/detection.h"

#include "dissect/base/limits.h"
#include "dissect/session/backlog.h"
#include "dissect/session/shared.h"

enum {
    ENOUGH_SERVER_PACKETS = 8,
    MOST_EVENTS = 64,
    MOST_BYTES = 8 * MIB,
};

#define LONGEST_WAIT SECOND

struct EarlyQueue {
    Backlog backlog;
    size_t telling[2]; /* by Direction */
    bool lost;
};

EarlyQueue *early_new(void)
{
    return NEW(EarlyQueue);
}

static void decide(Session *session, const Protocol *protocol, bool for_good)
{
    EarlyQueue *queue = session->early;
    session->early = NULL;
    session_adopt(session, protocol);
    /* A guess from the path or the client alone must not bind other connections. */
    if (protocol->game && queue->telling[FROM_SERVER])
        account_add_path(session->dissector->account, session->connection);
    backlog_replay(&queue->backlog, session);
    backlog_free(&queue->backlog);
    free(queue);
    if (!for_good)
        session->early = early_new();
}

/* What another connection has shown this server and path to speak goes before any guess. */
static const Protocol *detect(const Session *session, bool enough)
{
    const Backlog *backlog = &session->early->backlog;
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
           game || session->early->telling[FROM_SERVER]);
}

static bool is_full(const EarlyQueue *queue)
{
    return queue->backlog.events.count >= MOST_EVENTS || queue->backlog.bytes >= MOST_BYTES ||
           queue->telling[FROM_SERVER] >= ENOUGH_SERVER_PACKETS;
}

void early_add_packet(Session *session, const Packet *packet)
{
    EarlyQueue *queue = session->early;
    backlog_add_packet(&queue->backlog, packet);
    queue->telling[packet->from] += packet_is_telling(packet);
    const Protocol *game =
        packet_is_telling(packet) && packet->from == FROM_SERVER ? detect(session, false) : NULL;
    if (game) {
        decide(session, game, true);
    } else if (is_full(queue)) {
        stop_waiting(session);
    } else {
        backlog_copy_last(&queue->backlog);
        early_tick(session, packet->stamp.time);
    }
}

void early_add_loss(Session *session, Loss loss)
{
    session->early->lost = true;
    backlog_add_loss(&session->early->backlog, loss);
    if (is_full(session->early))
        stop_waiting(session);
}

void early_add_finding(Session *session, const Finding *finding)
{
    backlog_add_finding(&session->early->backlog, finding);
    if (is_full(session->early))
        stop_waiting(session);
}

void early_tick(Session *session, Nanos now)
{
    const EarlyQueue *queue = session->early;
    bool awaits_server = queue->telling[FROM_CLIENT] && !queue->telling[FROM_SERVER];
    if (queue->backlog.packets.count && !awaits_server &&
        now - queue->backlog.packets.items[0].stamp.time >= LONGEST_WAIT)
        stop_waiting(session);
}

void early_close(Session *session)
{
    const Protocol *game = detect(session, true);
    /* With all its packets lost, a connection to a game's path is still game traffic that is
     * missing. */
    bool lost = session->early->lost || session->connection->missing;
    if (!game && lost && !session->early->telling[FROM_SERVER])
        game = protocol_of_path(connection_bare_path(session->connection));

    /* Of a first packet that is cut off, nobody can say that it was play. */
    if (!game && lost && session->packets + session->early->backlog.packets.count == 0)
        session_miss(session, CAUSE_CUT_OFF);
    decide(session, game ? game : &protocol_websocket, true);
}
