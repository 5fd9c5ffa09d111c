#include "dissect/early.h"

#include "dissect/limits.h"
#include "dissect/sprite/probe.h"

enum {
    ENOUGH_SERVER_PACKETS = 8,
    MOST_EVENTS = 64,
    MOST_BYTES = 8 * MIB,
};

#define LONGEST_WAIT SECOND

typedef struct {
    enum {
        EVENT_PACKET,
        EVENT_LOSS,
        EVENT_FINDING
    } kind;
    Loss loss;
    Finding finding;
    void *owned; /* a packet's bytes or a finding's text */
} Event;

struct EarlyQueue {
    ARRAY(Event) events;
    ARRAY(Packet) packets;
    size_t bytes, telling[2]; /* by Direction */
    bool lost;
};

EarlyQueue *early_new(void)
{
    return NEW(EarlyQueue);
}

static void replay(Session *session, EarlyQueue *queue)
{
    Packet *packet = queue->packets.items;
    FOR_EACH (event, queue->events) {
        if (event->kind == EVENT_PACKET)
            session_deliver(session, packet++);
        else if (event->kind == EVENT_LOSS)
            session_deliver_loss(session, event->loss);
        else
            session_deliver_finding(session, &event->finding);
        free(event->owned);
    }
    free(queue->events.items);
    free(queue->packets.items);
    free(queue);
}

static void decide(Session *session, const Protocol *protocol, bool for_good)
{
    EarlyQueue *queue = session->early;
    session->early = NULL;
    session_adopt(session, protocol);
    replay(session, queue);
    if (!for_good)
        session->early = early_new();
}

static const Protocol *detect(const Session *session, bool enough)
{
    const EarlyQueue *queue = session->early;
    return protocol_detect(&(Evidence){queue->packets.items, queue->packets.count,
                                       connection_bare_path(session->connection), enough, false});
}

/* Text and empty packets say nothing, and a game may yet follow them. */
static void stop_waiting(Session *session)
{
    const Protocol *game = detect(session, true);
    decide(session, game ? game : &protocol_websocket,
           game || session->early->telling[FROM_SERVER]);
}

static void add_event(Session *session, Event event)
{
    EarlyQueue *queue = session->early;
    PUSH(queue->events, event);
    if (queue->events.count >= MOST_EVENTS || queue->bytes >= MOST_BYTES ||
        queue->telling[FROM_SERVER] >= ENOUGH_SERVER_PACKETS)
        stop_waiting(session);
}

void early_add_packet(Session *session, const Packet *packet)
{
    EarlyQueue *queue = session->early;
    PUSH(queue->packets, *packet);
    queue->bytes += packet->bytes.size;
    queue->telling[packet->from] += packet_is_telling(packet);
    const Protocol *game =
        packet_is_telling(packet) && packet->from == FROM_SERVER ? detect(session, false) : NULL;
    if (game || queue->bytes >= MOST_BYTES) {
        PUSH(queue->events, (Event){.kind = EVENT_PACKET}); /* passed on at once, so not copied */
        if (game)
            decide(session, game, true);
        else
            stop_waiting(session);
        return;
    }
    void *copy = memory_copy(packet->bytes);
    LAST(queue->packets).bytes.data = copy;
    add_event(session, (Event){.kind = EVENT_PACKET, .owned = copy});
    session_tick(session, packet->stamp.time);
}

void early_add_loss(Session *session, Loss loss)
{
    session->early->lost = true;
    add_event(session, (Event){.kind = EVENT_LOSS, .loss = loss});
}

void early_add_finding(Session *session, const Finding *finding)
{
    Event event = {.kind = EVENT_FINDING,
                   .finding = *finding,
                   .owned = memory_copy(bytes_of_text(finding->text))};
    event.finding.text = event.owned;
    add_event(session, event);
}

void early_tick(Session *session, Nanos now)
{
    const EarlyQueue *queue = session->early;
    bool awaits_server = queue->telling[FROM_CLIENT] && !queue->telling[FROM_SERVER];
    if (queue->packets.count && !awaits_server &&
        now - queue->packets.items[0].stamp.time >= LONGEST_WAIT)
        stop_waiting(session);
}

void early_close(Session *session)
{
    const Protocol *game = detect(session, true);
    /* With all its packets lost, a connection to a game's path is still game traffic that is
     * missing. */
    bool lost = session->early->lost || session->connection->missing;
    if (!game && lost && !session->early->telling[FROM_SERVER] &&
        sprite_path_is_known(connection_bare_path(session->connection)))
        game = &protocol_sprite_v1;
    decide(session, game ? game : &protocol_websocket, true);
}
