#include "dissect/session/lookahead.h"

#include "dissect/base/limits.h"
#include "dissect/session/audition.h"
#include "dissect/session/backlog.h"
#include "dissect/session/shared.h"

enum {
    MOST_BYTES = 64 * MIB,
};

typedef struct {
    Backlog backlog;
    uint32_t packets;
    size_t largest;
} Lookahead;

static void release(Session *session)
{
    Lookahead *lookahead = session->held;
    session->hold = nullptr;
    session->init.plan_is_final =
        lookahead->packets == session->connection->protocol->init_lookahead;
    audition_begin(session);
    backlog_replay(&lookahead->backlog, session);
    backlog_free(&lookahead->backlog);
    free(lookahead);
}

static void add_packet(Session *session, const Packet *packet)
{
    Lookahead *lookahead = session->held;
    backlog_add_packet(&lookahead->backlog, packet);
    backlog_copy_last(&lookahead->backlog);
    if (packet->from == FROM_SERVER && packet->bytes.size && !packet_is_datagram(packet)) {
        lookahead->packets++;
        if (packet->bytes.size > lookahead->largest)
            session->init.planned_packets = lookahead->packets;
        lookahead->largest = GREATER(lookahead->largest, packet->bytes.size);
    }
    if (lookahead->packets == session->connection->protocol->init_lookahead) {
        release(session);
    } else if (lookahead->backlog.bytes > MOST_BYTES) {
        session->init.planned_packets = UINT32_MAX; /* so that it never ends, and never passes */
        release(session);
    }
}

static void add_loss(Session *session, Loss loss)
{
    Lookahead *lookahead = session->held;
    backlog_add_loss(&lookahead->backlog, loss);
    if (loss.from == FROM_SERVER)
        release(session);
}

static void add_finding(Session *session, const Finding *finding)
{
    backlog_add_finding(&((Lookahead *)session->held)->backlog, finding);
}

void lookahead_begin(Session *session)
{
    static const Hold hold = {add_packet, add_loss, add_finding, nullptr, release};
    assert(!session->hold);
    session->hold = &hold;
    session->held = NEW(Lookahead);
}
