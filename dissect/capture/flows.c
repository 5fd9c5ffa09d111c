#include "dissect/capture/flows.h"

#include <sys/queue.h>

#include "dissect/base/limits.h"
#include "dissect/base/table.h"
#include "dissect/capture/nat.h"
#include "dissect/transport/tcp.h"

enum {
    /* Closed connections whose last duplicates and acknowledgements are still recognised. */
    REMEMBERED = 8192,
    /* Open connections that are found by their ports alone, without hashing. */
    RECENT = 1024,
};

/* How long a segment may be late before it counts as never captured. */
static constexpr Nanos PATIENCE = SECOND;

typedef struct Flow {
    SocketPair key;
    bool waiting, has_data;
    bool is_steady; /* the segments that TCP expects may take a shortcut */
    TAILQ_ENTRY(Flow) by_use;
    Tcp tcp;
    Nanos deadline;
    Echoes *echoes; /* null unless it is seen on both sides of a NAT */
    TAILQ_ENTRY(Flow) by_deadline;
} Flow;

TAILQ_HEAD(FlowList, Flow);

typedef struct {
    SocketPair key;
    Flow *flow;                 /* null once closed */
    uint32_t first[2], size[2]; /* then, the sequence numbers that it used */
} FlowEntry;

struct Flows {
    Dissector *dissector;
    Table entries;
    Nat *nat;
    size_t open;
    struct FlowList by_use, by_deadline;
    ARRAY(SocketPair) closed; /* a ring */
    size_t oldest_closed;
    Flow *recent[RECENT];
};

Flows *flows_new(Dissector *dissector)
{
    Flows *flows = NEW_APART(Flows);
    flows->dissector = dissector;
    flows->entries = TABLE_OF(FlowEntry);
    flows->nat = nat_new();
    TAILQ_INIT(&flows->by_use);
    TAILQ_INIT(&flows->by_deadline);
    return flows;
}

static void remember_closed(Flows *flows, const SocketPair *key)
{
    if (flows->closed.count < REMEMBERED) {
        PUSH(flows->closed, *key);
        return;
    }
    SocketPair *oldest = &flows->closed.items[flows->oldest_closed++ % REMEMBERED];
    const FlowEntry *entry = table_find(&flows->entries, oldest);
    if (entry && !entry->flow && memcmp(oldest, key, sizeof *key) != 0)
        table_remove(&flows->entries, oldest);
    *oldest = *key;
}

static void stop_waiting(Flows *flows, Flow *flow)
{
    if (flow->waiting)
        TAILQ_REMOVE(&flows->by_deadline, flow, by_deadline);
    flow->waiting = false;
}

static Flow **recent_slot(Flows *flows, const Socket *a, const Socket *b)
{
    return &flows->recent[(unsigned)(a->port + b->port) % RECENT];
}

static void close_flow(Flows *flows, Flow *flow)
{
    *recent_slot(flows, &flow->key.sockets[0], &flow->key.sockets[1]) = nullptr;
    tcp_close(&flow->tcp, dissector_now(flows->dissector));
    FlowEntry *entry = table_obtain(&flows->entries, &flow->key, nullptr);
    entry->flow = nullptr;
    for (Side side = 0; side < 2; side++) {
        const TcpHalf *half = &flow->tcp.halves[side];
        entry->first[side] = (uint32_t)half->first;
        entry->size[side] = (uint32_t)LESSER(half->next - half->first, (uint64_t)INT32_MAX);
    }
    remember_closed(flows, &flow->key);
    stop_waiting(flows, flow);
    TAILQ_REMOVE(&flows->by_use, flow, by_use);
    flows->open--;
    free(flow->echoes);
    free(flow);
}

static void make_room(Flows *flows)
{
    Flow *idlest = TAILQ_FIRST(&flows->by_use);
    dissector_note_crowding(flows->dissector);
    session_miss(inlet_session(idlest->tcp.duplex.inlet), CAUSE_LIMIT);
    close_flow(flows, idlest);
}

static Flow *open_flow(Flows *flows, const SocketPair *key, Stamp stamp)
{
    if (flows->open == LIMIT_OPEN_CONNECTIONS)
        make_room(flows);
    Flow *flow = dissector_connection_state(flows->dissector, sizeof(Flow));
    flow->key = *key;
    duplex_open(&flow->tcp.duplex, flows->dissector, key->sockets, stamp);
    ((FlowEntry *)table_obtain(&flows->entries, key, nullptr))->flow = flow;
    TAILQ_INSERT_TAIL(&flows->by_use, flow, by_use);
    flows->open++;
    return flow;
}

static void update(Flows *flows, Flow *flow, Nanos now)
{
    flow->is_steady = flow->has_data && !flow->echoes && tcp_is_steady(&flow->tcp);
    if (tcp_is_finished(&flow->tcp)) {
        close_flow(flows, flow);
    } else if (!tcp_is_waiting(&flow->tcp)) {
        stop_waiting(flows, flow);
    } else if (!flow->waiting) {
        flow->waiting = true;
        flow->deadline = now + PATIENCE;
        tcp_begin_wait(&flow->tcp);
        TAILQ_INSERT_TAIL(&flows->by_deadline, flow, by_deadline);
    }
}

ALWAYS_INLINE Flow *first_overdue(const Flows *flows, Nanos now)
{
    Flow *flow = TAILQ_FIRST(&flows->by_deadline);
    return flow && flow->deadline <= now ? flow : nullptr;
}

static void expire(Flows *flows, Nanos now)
{
    for (Flow *flow; (flow = first_overdue(flows, now));) {
        stop_waiting(flows, flow);
        if (flow->tcp.reset) {
            close_flow(flows, flow);
        } else {
            tcp_end_wait(&flow->tcp, dissector_now(flows->dissector));
            update(flows, flow, now);
        }
    }
}

/* Whether a segment for a closed connection is a late one of its own. */
static bool is_leftover(const FlowEntry *entry, Side side, const Segment *segment)
{
    if (segment_is_first_syn(segment))
        return false;
    return segment->payload.size == 0 ||
           segment->sequence - entry->first[side] <= entry->size[side];
}

static bool starts_another(const Flow *flow, Side side, const Segment *segment)
{
    return tcp_is_stranger(&flow->tcp, side, segment) ||
           (flow->tcp.reset && segment_is_first_syn(segment));
}

ALWAYS_INLINE bool is_between(const Flow *flow, Side side, const Segment *segment)
{
    return socket_equal(&flow->key.sockets[side], &segment->source) &&
           socket_equal(&flow->key.sockets[!side], &segment->destination);
}

/* The open connection that a segment belongs to, or null. */
static Flow *find_flow(Flows *flows, const Segment *segment)
{
    Side side = segment_side(segment);
    Flow **recent = recent_slot(flows, &segment->source, &segment->destination), *flow = *recent;
    if (!flow || !is_between(flow, side, segment)) {
        SocketPair key;
        socket_pair_of(segment, &key);
        const FlowEntry *entry = table_find(&flows->entries, &key);
        if (!entry || !entry->flow)
            return nullptr;
        flow = *recent = entry->flow;
    }
    return starts_another(flow, side, segment) ? nullptr : flow;
}

/* Null for a leftover of a closed connection. */
static Flow *find_or_open(Flows *flows, const Segment *segment)
{
    Flow *flow = find_flow(flows, segment);
    if (flow)
        return flow;
    SocketPair key;
    Side side = socket_pair_of(segment, &key);
    const FlowEntry *entry = table_find(&flows->entries, &key);
    if (entry && !entry->flow && is_leftover(entry, side, segment))
        return nullptr;
    if (entry && entry->flow)
        close_flow(flows, entry->flow);
    nat_remember(flows->nat, segment);
    return open_flow(flows, &key, segment->stamp);
}

COLD static void report_two_sights(Flow *flow, Stamp stamp)
{
    Inlet *inlet = flow->tcp.duplex.inlet;
    session_report(
        inlet_session(inlet), FINDING_CAPTURE_GAP, place_at(stamp),
        "a segment was seen twice across a NAT with different bytes, and only the first is read");
    session_miss(inlet_session(inlet), CAUSE_GAP);
}

ALWAYS_INLINE void note_use(Flows *flows, Flow *flow)
{
    TAILQ_REMOVE(&flows->by_use, flow, by_use);
    TAILQ_INSERT_TAIL(&flows->by_use, flow, by_use);
}

static void add_to_flow(Flows *flows, Flow *flow, const Segment *segment)
{
    if (!flow->has_data && segment_data_size(segment)) {
        flow->has_data = true;
        nat_remember(flows->nat, segment);
    }
    if (flow->echoes && !echoes_agree(flow->echoes, segment))
        report_two_sights(flow, segment->stamp);
    note_use(flows, flow);
    tcp_add(&flow->tcp, segment_side(segment), segment);
    update(flows, flow, segment->stamp.time);
}

/* For a segment that opens a connection, brings its first data, or is one's second sight.
 * `empty` is the connection that its own addresses have so far, or null. */
static void add_unsettled(Flows *flows, Flow *empty, Segment segment)
{
    HeldSyns held;
    Sight sight = nat_translate(flows->nat, &segment, &held);
    if (sight == SIGHT_UNDECIDED)
        return;
    if (sight == SIGHT_SECOND && empty)
        close_flow(flows, empty);
    for (size_t i = 0; i <= held.count; i++) {
        const Segment *next = i < held.count ? &held.segments[i] : &segment;
        Flow *flow = find_or_open(flows, next);
        if (flow && sight == SIGHT_SECOND && !flow->echoes)
            flow->echoes = NEW(Echoes);
        if (flow)
            add_to_flow(flows, flow, next);
    }
}

OUT_OF_LINE static void add_unexpected(Flows *flows, const Segment *segment)
{
    expire(flows, segment->stamp.time);
    Flow *flow = find_flow(flows, segment);
    if (flow && (flow->has_data || segment_data_size(segment) == 0))
        add_to_flow(flows, flow, segment);
    else
        add_unsettled(flows, flow, *segment);
}

void flows_add(Flows *flows, const Segment *segment)
{
    Side side = segment_side(segment);
    Flow *flow = *recent_slot(flows, &segment->source, &segment->destination);
    if (!flow || !flow->is_steady || !is_between(flow, side, segment) ||
        !tcp_expects(&flow->tcp, side, segment) || first_overdue(flows, segment->stamp.time)) {
        add_unexpected(flows, segment);
        return;
    }
    note_use(flows, flow);
    tcp_add_expected(&flow->tcp, side, segment);
}

void flows_tick(Flows *flows, Nanos now)
{
    expire(flows, now);
    Flow *flow;
    TAILQ_FOREACH (flow, &flows->by_use, by_use)
        duplex_tick(&flow->tcp.duplex, now);
}

static int by_connection_id(const void *a, const void *b)
{
    const Flow *const *left = a, *const *right = b;
    return ORDER(inlet_connection((*left)->tcp.duplex.inlet)->id,
                 inlet_connection((*right)->tcp.duplex.inlet)->id);
}

void flows_close_all(Flows *flows)
{
    ARRAY(Flow *) open = {};
    Flow *flow;
    TAILQ_FOREACH (flow, &flows->by_use, by_use)
        PUSH(open, flow);
    SORT(open, by_connection_id);
    FOR_EACH (each, open)
        close_flow(flows, *each);
    free(open.items);
}

void flows_free(Flows *flows)
{
    flows_close_all(flows);
    table_clear(&flows->entries);
    nat_free(flows->nat);
    free(flows->closed.items);
    free(flows);
}
