#include "dissect/capture/quic_flows.h"

#include <sys/queue.h>

#include "dissect/base/limits.h"
#include "dissect/base/table.h"
#include "dissect/capture/quic_routes.h"
#include "dissect/session/shared.h"
#include "dissect/transport/quic/connection.h"
#include "dissect/transport/quic/opener.h"

/* Late packets of a closed connection still come for a while. A silent one may never close. */
static constexpr Nanos LINGERING = 10 * SECOND;
static constexpr Nanos LONGEST_SILENCE = 900 * SECOND;
static constexpr Nanos STRAY_PATIENCE = SECOND;

enum {
    MOST_STRAYS = 64,
};

struct QuicFlow {
    QuicFlows *flows;
    Quic *quic;
    Inlet *inlet;
    RouteOwner routes;
    Nanos last_heard;
    bool is_over;
    TAILQ_ENTRY(QuicFlow) by_use;
};

TAILQ_HEAD(QuicFlowList, QuicFlow);

struct QuicFlows {
    Dissector *dissector;
    QuicRoutes routes;
    struct QuicFlowList open, over; /* the longest silent first */
    size_t count;
    ARRAY(UdpDatagram) strays; /* they may belong to what is not yet known, and own their bytes */
    bool has_new_routes, told_of_version;
};

QuicFlows *quic_flows_new(Dissector *dissector)
{
    QuicFlows *flows = NEW(QuicFlows);
    flows->dissector = dissector;
    flows->routes = quic_routes_new();
    TAILQ_INIT(&flows->open);
    TAILQ_INIT(&flows->over);
    return flows;
}

static struct QuicFlowList *list_of(QuicFlow *flow)
{
    return flow->is_over ? &flow->flows->over : &flow->flows->open;
}

static void close_flow(QuicFlow *flow)
{
    QuicFlows *flows = flow->flows;
    quic_close(flow->quic, dissector_now(flows->dissector));
    quic_routes_forget(&flows->routes, &flow->routes);
    TAILQ_REMOVE(list_of(flow), flow, by_use);
    flows->count--;
    free(flow);
}

static void make_room(QuicFlows *flows)
{
    QuicFlow *idlest = TAILQ_FIRST(TAILQ_EMPTY(&flows->over) ? &flows->open : &flows->over);
    if (!idlest->is_over) {
        dissector_note_crowding(flows->dissector);
        session_miss(inlet_session(idlest->inlet), CAUSE_LIMIT);
    }
    close_flow(idlest);
}

static void learn_id(void *context, Direction from, Bytes id)
{
    QuicFlow *flow = context;
    flow->flows->has_new_routes |=
        quic_routes_add_id(&flow->flows->routes, &flow->routes, from, id);
}

static QuicFlow *open_flow(QuicFlows *flows, const UdpDatagram *udp, const QuicPacket *first)
{
    if (flows->count == LIMIT_OPEN_CONNECTIONS)
        make_room(flows);
    QuicFlow *flow = dissector_connection_state(flows->dissector, sizeof(QuicFlow));
    flow->flows = flows;
    flow->inlet = inlet_open_between(flows->dissector, &udp->destination, &udp->source, udp->stamp);
    flow->quic = quic_new(flow->inlet, learn_id, flow);
    flow->routes = route_owner_new(flow, &udp->destination, first->source_id);
    TAILQ_INSERT_TAIL(&flows->open, flow, by_use);
    flows->count++;
    return flow;
}

/* A client has one destination id before a Retry and another after it. Either may be the first to
 * be seen, and the Retry may be missed. */
static bool is_same_attempt(const Route *route, const QuicPacket *packet, Nanos now)
{
    if (!route->owner || !route_owner_has_client_id(route->owner, packet->source_id))
        return false;
    const QuicFlow *flow = route->owner->flow;
    bool is_young = now - inlet_connection(flow->inlet)->first_time <= STRAY_PATIENCE;
    return !flow->is_over && (is_young || !quic_is_answered(flow->quic));
}

static Route route_of(QuicFlows *flows, const UdpDatagram *udp)
{
    QuicPacket packet;
    Route route = quic_routes_find(&flows->routes, udp);
    if (route.is_by_id || !quic_has_long_header(udp->payload))
        return route;
    if (!quic_packet_read(udp->payload, 0, &packet))
        return (Route){};
    if ((route.owner && route.from == FROM_SERVER) || !quic_starts_connection(&packet))
        return route;
    QuicFlow *flow = is_same_attempt(&route, &packet, udp->stamp.time)
                         ? route.owner->flow
                         : open_flow(flows, udp, &packet);
    learn_id(flow, FROM_CLIENT, packet.destination_id);
    return (Route){&flow->routes, FROM_CLIENT, .is_by_id = true};
}

static bool deliver(QuicFlows *flows, const UdpDatagram *udp)
{
    Route route = route_of(flows, udp);
    if (!route.owner)
        return false;
    QuicFlow *flow = route.owner->flow;
    if (route.is_by_id && !route.has_sockets)
        flows->has_new_routes |=
            quic_routes_add_sockets(&flows->routes, route.owner, route.from, udp);
    quic_add(flow->quic,
             (QuicDatagram){route.from, udp->payload, udp->missing, route.id_size, udp->stamp});
    TAILQ_REMOVE(list_of(flow), flow, by_use);
    flow->is_over = quic_is_over(flow->quic);
    flow->last_heard = udp->stamp.time;
    TAILQ_INSERT_TAIL(list_of(flow), flow, by_use);
    return true;
}

static void skip(QuicFlows *flows, const UdpDatagram *udp)
{
    Dissector *dissector = flows->dissector;
    QuicPacket packet;
    bool is_other = quic_is_other_handshake(udp->payload);
    bool is_handshake = is_other || (quic_packet_read(udp->payload, 0, &packet) &&
                                     packet.type != QUIC_SHORT && packet.type != QUIC_EARLY);
    Skipped skipped = {CAUSE_UDP, udp->payload.size + udp->missing,
                       .next_connection = dissector->connections + 1};
    if (skipped.bytes && !is_handshake && !dissector->options.connection) {
        skipped.ends[0] = socket_owner(&udp->source);
        skipped.ends[1] = socket_owner(&udp->destination);
    }
    dissector_skip(dissector, skipped);
    if (is_other && !flows->told_of_version)
        dissector_note(dissector, FINDING_CAPTURE_UNREAD,
                       "only version 1 of QUIC is read, and some of another is here");
    flows->told_of_version |= is_other;
}

static void drop_oldest_stray(QuicFlows *flows)
{
    UdpDatagram *strays = flows->strays.items;
    skip(flows, strays);
    free((void *)strays->payload.data);
    memmove(strays, strays + 1, --flows->strays.count * sizeof *strays);
}

static void keep_stray(QuicFlows *flows, const UdpDatagram *udp)
{
    if (flows->strays.count == MOST_STRAYS)
        drop_oldest_stray(flows);
    PUSH(flows->strays, *udp);
    LAST(flows->strays).payload.data = memory_copy(udp->payload);
}

static void retry_strays(QuicFlows *flows)
{
    size_t kept = 0;
    flows->has_new_routes = false;
    FOR_EACH (stray, flows->strays) {
        if (quic_routes_find(&flows->routes, stray).owner && deliver(flows, stray))
            free((void *)stray->payload.data);
        else
            flows->strays.items[kept++] = *stray;
    }
    flows->strays.count = kept;
}

static void close_silent(struct QuicFlowList *list, Nanos since)
{
    for (QuicFlow *flow = TAILQ_FIRST(list), *next; flow && flow->last_heard < since; flow = next) {
        next = TAILQ_NEXT(flow, by_use);
        close_flow(flow);
    }
}

static void expire(QuicFlows *flows, Nanos now)
{
    close_silent(&flows->over, now - LINGERING);
    close_silent(&flows->open, now - LONGEST_SILENCE);
    while (flows->strays.count && now - flows->strays.items[0].stamp.time > STRAY_PATIENCE)
        drop_oldest_stray(flows);
}

void quic_flows_add(QuicFlows *flows, const UdpDatagram *udp)
{
    if (udp->payload.size == 0)
        skip(flows, udp);
    else if (!deliver(flows, udp))
        keep_stray(flows, udp);
    while (flows->has_new_routes)
        retry_strays(flows);
    expire(flows, udp->stamp.time);
}

void quic_flows_tick(QuicFlows *flows, Stamp now)
{
    QuicFlow *flow;
    TAILQ_FOREACH (flow, &flows->open, by_use)
        quic_tick(flow->quic, now);
    TAILQ_FOREACH (flow, &flows->over, by_use)
        quic_tick(flow->quic, now);
    expire(flows, now.time);
}

static int by_connection_id(const void *a, const void *b)
{
    const QuicFlow *const *left = a, *const *right = b;
    return ORDER(inlet_connection((*left)->inlet)->id, inlet_connection((*right)->inlet)->id);
}

void quic_flows_close_all(QuicFlows *flows)
{
    ARRAY(QuicFlow *) all = {};
    QuicFlow *flow;
    TAILQ_FOREACH (flow, &flows->open, by_use)
        PUSH(all, flow);
    TAILQ_FOREACH (flow, &flows->over, by_use)
        PUSH(all, flow);
    SORT(all, by_connection_id);
    FOR_EACH (each, all)
        close_flow(*each);
    free(all.items);
    while (flows->strays.count)
        drop_oldest_stray(flows);
}

void quic_flows_free(QuicFlows *flows)
{
    quic_flows_close_all(flows);
    quic_routes_free(&flows->routes);
    free(flows->strays.items);
    free(flows);
}
