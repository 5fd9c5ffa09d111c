#include "dissect/transport/duplex.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/transport/http.h"
#include "dissect/transport/http2.h"
#include "dissect/transport/proxy.h"
#include "dissect/transport/tls.h"

enum {
    TELLING_BYTES = 8,
};

static void read_plain(Duplex *duplex, Side side, Bytes bytes, Stamp stamp);

static Direction direction_of(const Duplex *duplex, Side side)
{
    return side == duplex->server ? FROM_SERVER : FROM_CLIENT;
}

static Side side_of(const Duplex *duplex, Direction from)
{
    return from == FROM_SERVER ? duplex->server : !duplex->server;
}

void duplex_open(Duplex *duplex, Dissector *dissector, const Socket sockets[2], Stamp stamp)
{
    /* Side 0 has the lower port, which is the best guess at the server until there is a better. */
    *duplex = (Duplex){.inlet = inlet_open_between(dissector, &sockets[0], &sockets[1], stamp),
                       .owners = {socket_owner(&sockets[0]), socket_owner(&sockets[1])}};
    inlet_connection(duplex->inlet)->other_owner = duplex->owners[1];
    inlet_connection(duplex->inlet)->opening_missed = true;
}

void duplex_set_server(Duplex *duplex, Side side)
{
    Connection *connection = inlet_connection(duplex->inlet);
    if (!duplex->server_known && side != duplex->server) {
        char *client = connection->server;
        connection->server = connection->client;
        connection->client = client;
        duplex->server = side;
        connection->server_owner = duplex->owners[side];
    }
    if (!duplex->server_known)
        connection->other_owner = OWNER_NO_GAME;
    duplex->server_known = true;
}

void duplex_from_start(Duplex *duplex, Side side)
{
    duplex->lanes[side].from_start = true;
    inlet_connection(duplex->inlet)->opening_missed = false;
}

static void enter(Lane *lane, LaneState state)
{
    hunt_free(lane->hunt);
    buffer_free(&lane->head);
    *lane = (Lane){.state = state, .from_start = lane->from_start};
}

static void enter_both(Duplex *duplex, LaneState state)
{
    enter(&duplex->lanes[0], state);
    enter(&duplex->lanes[1], state);
}

static void start_websocket(Duplex *duplex, const Upgrade *upgrade, Stamp stamp)
{
    Hunt *hunts[2];
    for (Side side = 0; side < 2; side++) {
        hunts[direction_of(duplex, side)] = duplex->lanes[side].hunt;
        duplex->lanes[side].hunt = nullptr;
    }
    enter_both(duplex, LANE_WEBSOCKET);
    inlet_connection(duplex->inlet)->transport = TRANSPORT_WEBSOCKET;
    duplex->websocket = websocket_channel_open(duplex->inlet, upgrade, hunts, stamp);
}

static void join_mid_stream(Duplex *duplex, Side side, const HuntResult *found)
{
    if (found->masked || found->sender_known)
        duplex_set_server(duplex, found->masked || found->from == FROM_CLIENT ? !side : side);
    duplex->server_known = true;
    session_report(inlet_session(duplex->inlet), FINDING_CAPTURE_MID_STREAM, place_at(found->stamp),
                   "the upgrade was not captured, so frame boundaries and the server's side are "
                   "guessed and the init is missing");
    start_websocket(duplex, &(Upgrade){.deflate = {.agreed = true}}, found->stamp);
    websocket_channel_resume(duplex->websocket, direction_of(duplex, side), found);
}

/* No more bytes will join those that the search holds. */
static void conclude_search(Duplex *duplex, Side side)
{
    Lane *lane = &duplex->lanes[side];
    HuntResult found;
    if (duplex->websocket)
        websocket_channel_conclude(duplex->websocket, direction_of(duplex, side));
    else if (lane->hunt && hunt_conclude(lane->hunt, false, &found))
        join_mid_stream(duplex, side, &found);
}

/* Looks for a WebSocket whose upgrade was missed. */
static void hunt_in(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &duplex->lanes[side];
    lane->searched += bytes.size;
    if (lane->from_start || lane->searched > LIMIT_HUNT_BYTES) {
        hunt_free(lane->hunt);
        lane->hunt = nullptr;
        return;
    }
    if (!lane->hunt)
        lane->hunt = hunt_new(true);
    HuntResult found;
    if (hunt_feed(lane->hunt, bytes, stamp, false, &found))
        join_mid_stream(duplex, side, &found);
}

static void on_decrypted(void *context, Direction from, Bytes bytes, Stamp stamp)
{
    Duplex *duplex = context;
    inlet_receive(duplex->inlet, bytes.size);
    read_plain(duplex, side_of(duplex, from), bytes, stamp);
}

static void skip_plain(Duplex *duplex, Side side, uint64_t size, Stamp stamp);

static void on_undecrypted(void *context, Direction from, Stamp stamp)
{
    Duplex *duplex = context;
    skip_plain(duplex, side_of(duplex, from), SIZE_UNKNOWN, stamp);
}

static void start_tls(Duplex *duplex, Side side, TlsStart start, Bytes bytes, Stamp stamp)
{
    if (start != TLS_MID_STREAM)
        duplex_set_server(duplex, start == TLS_CLIENT_HELLO ? !side : side);
    duplex->server_known = true;
    duplex->tls = tls_new(duplex->inlet, (TlsSink){duplex, on_decrypted, on_undecrypted});
    for (Side each = 0; each < 2; each++) {
        enter(&duplex->lanes[each], LANE_NEW);
        duplex->lanes[each].from_start = true;
    }
    tls_feed(duplex->tls, direction_of(duplex, side), bytes, stamp);
}

static void start_http2(Duplex *duplex, Side side, Direction from, Bytes bytes, Stamp stamp)
{
    duplex_set_server(duplex, from == FROM_SERVER ? side : !side);
    duplex->http2 = http2_new(duplex->inlet);
    Lane *other = &duplex->lanes[!side];
    Buffer head = other->head;
    other->head = (Buffer){};
    if (other->state != LANE_NEW && other->state != LANE_HTTP)
        http2_skip(duplex->http2, opposite(from), stamp);
    enter_both(duplex, LANE_HTTP2);
    http2_feed(duplex->http2, opposite(from), buffer_bytes(&head), stamp);
    http2_feed(duplex->http2, from, bytes, stamp);
    buffer_free(&head);
}

static bool may_send(const Duplex *duplex, Side side, Direction from)
{
    return !duplex->server_known || direction_of(duplex, side) == from;
}

/* Starts a reader if the bytes begin something that one can read. */
static bool recognise(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    Direction from;
    TlsStart start = duplex->tls ? TLS_NOT : tls_probe(bytes);
    if (start != TLS_NOT) {
        start_tls(duplex, side, start, bytes, stamp);
    } else if (http2_probe(bytes, &from) && may_send(duplex, side, from) &&
               (from == FROM_CLIENT || duplex->lanes[side].from_start)) {
        start_http2(duplex, side, from, bytes, stamp);
    } else if (http_probe(bytes, &from) && may_send(duplex, side, from)) {
        duplex_set_server(duplex, from == FROM_SERVER ? side : !side);
        if (!duplex->http)
            duplex->http = http_new(duplex->inlet);
        http_resume(duplex->http, from);
        enter(&duplex->lanes[side], LANE_HTTP);
        read_plain(duplex, side, bytes, stamp);
    } else {
        return false;
    }
    return true;
}

OUT_OF_LINE static void search(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    if (!recognise(duplex, side, bytes, stamp))
        hunt_in(duplex, side, bytes, stamp);
}

OUT_OF_LINE static void read_new(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &duplex->lanes[side];
    if (lane->head.size) {
        buffer_add(&lane->head, bytes);
        bytes = buffer_bytes(&lane->head);
    }
    size_t proxy_size = proxy_header_size(bytes);
    bool is_too_short = bytes.size < TELLING_BYTES && (bytes.data[0] < 0x80 || lane->from_start);
    if (is_too_short || proxy_size > bytes.size) {
        if (lane->head.size == 0)
            buffer_add(&lane->head, bytes);
        return;
    }
    Buffer head = lane->head;
    lane->head = (Buffer){};
    if (proxy_size) {
        duplex_set_server(duplex, !side);
        inlet_credit(duplex->inlet, proxy_size);
    }
    /* After a PROXY header the lane is new again, but only once. */
    lane->state = proxy_size && !lane->proxied ? LANE_NEW : LANE_SEARCHING;
    lane->proxied |= proxy_size > 0;
    if (bytes.size > proxy_size)
        read_plain(duplex, side, bytes_skip(bytes, proxy_size), stamp);
    buffer_free(&head);
}

static void enter_tunnel(Duplex *duplex, Stamp stamp)
{
    bool too_deep = ++duplex->tunnels > LIMIT_NESTING;
    if (too_deep)
        session_report(inlet_session(duplex->inlet), FINDING_LIMIT_DEPTH, place_at(stamp),
                       "tunnels are nested more than %d deep; the rest is not read", LIMIT_NESTING);

    enter_both(duplex, too_deep ? LANE_IGNORED : LANE_NEW);
}

OUT_OF_LINE static void read_http(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    Upgrade upgrade;
    HttpResult result =
        http_feed(duplex->http, direction_of(duplex, side), &bytes, stamp, &upgrade);
    if (result == HTTP_NOT_HTTP) {
        enter(&duplex->lanes[side], LANE_SEARCHING);
        return;
    }
    if (result == HTTP_WEBSOCKET) {
        if (!inlet_connection(duplex->inlet)->path)
            session_report(inlet_session(duplex->inlet), FINDING_CAPTURE_MID_STREAM,
                           place_at(stamp),
                           "the request for the upgrade was not captured, so the path is unknown");
        start_websocket(duplex, &upgrade, stamp);
    } else if (result == HTTP_TUNNEL) {
        enter_tunnel(duplex, stamp);
    }
    if (bytes.size)
        read_plain(duplex, side, bytes, stamp);
}

static void read_plain(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    switch (duplex->lanes[side].state) {
    case LANE_WEBSOCKET:
        websocket_channel_feed(duplex->websocket, direction_of(duplex, side), bytes, stamp);
        break;
    case LANE_HTTP2:
        http2_feed(duplex->http2, direction_of(duplex, side), bytes, stamp);
        break;
    case LANE_HTTP:
        read_http(duplex, side, bytes, stamp);
        break;
    case LANE_NEW:
        read_new(duplex, side, bytes, stamp);
        break;
    case LANE_SEARCHING:
        search(duplex, side, bytes, stamp);
        break;
    case LANE_IGNORED:
        break;
    }
}

static void skip_plain(Duplex *duplex, Side side, uint64_t size, Stamp stamp)
{
    Lane *lane = &duplex->lanes[side];
    Direction from = direction_of(duplex, side);
    conclude_search(duplex, side);
    if (duplex->websocket) {
        websocket_channel_skip(duplex->websocket, from, size);
        return;
    }
    if (duplex->http2) {
        http2_skip(duplex->http2, from, stamp);
        return;
    }
    if (lane->state == LANE_IGNORED || (duplex->http && http_skip(duplex->http, from, size, stamp)))
        return;
    lane->from_start = false;
    enter(lane, LANE_SEARCHING);
    Upgrade upgrade;
    if (from == FROM_SERVER && duplex->http && http_presume_upgrade(duplex->http, &upgrade))
        start_websocket(duplex, &upgrade, stamp);
}

void duplex_data(Duplex *duplex, Side side, Bytes bytes, Stamp stamp)
{
    inlet_carry(duplex->inlet, bytes.size, stamp);
    if (duplex->tls)
        tls_feed(duplex->tls, direction_of(duplex, side), bytes, stamp);
    else
        read_plain(duplex, side, bytes, stamp);
}

void duplex_gap(Duplex *duplex, Side side, uint64_t size, FindingCode cause, Stamp stamp)
{
    conclude_search(duplex, side);
    inlet_receive(duplex->inlet, size);
    const char *sender = direction_name(direction_of(duplex, side));
    if (cause == FINDING_CAPTURE_GAP)
        inlet_report_gap(duplex->inlet, direction_of(duplex, side), size, stamp);
    else if (!duplex->told_of_snap)
        session_report(inlet_session(duplex->inlet), cause, place_at(stamp),
                       "the snap length cut %" PRIu64
                       " byte%s off a frame from the %s; record again with -s 0",
                       size, plural(size), sender);
    duplex->told_of_snap |= cause == FINDING_CAPTURE_SNAP_LENGTH;
    if (duplex->tls)
        tls_skip(duplex->tls, direction_of(duplex, side), size, stamp);
    else
        skip_plain(duplex, side, size, stamp);
}

static void end(Duplex *duplex, Side side, EndKind how)
{
    Ending ending = {how, direction_of(duplex, side), .is_fault = how == END_RESET};
    session_end(inlet_session(duplex->inlet), ending);
    if (duplex->http2)
        http2_end(duplex->http2, ending);
}

void duplex_end(Duplex *duplex, Side side, Stamp stamp)
{
    if (duplex->tls)
        tls_flush(duplex->tls);
    conclude_search(duplex, side);
    if (duplex->lanes[side].state == LANE_HTTP)
        http_end(duplex->http, direction_of(duplex, side), stamp);
    end(duplex, side, END_FIN);
}

void duplex_reset(Duplex *duplex, Side side)
{
    end(duplex, side, END_RESET);
}

void duplex_tick(Duplex *duplex, Nanos now)
{
    if (duplex->tls)
        tls_tick(duplex->tls, now);
    if (duplex->http2)
        http2_tick(duplex->http2, now);
    session_tick(inlet_session(duplex->inlet), now);
}

void duplex_close(Duplex *duplex, Stamp stamp)
{
    if (duplex->tls)
        tls_close(duplex->tls, stamp);
    conclude_search(duplex, duplex->server);
    conclude_search(duplex, !duplex->server);
    if (duplex->websocket)
        websocket_channel_close(duplex->websocket, stamp);
    if (duplex->http2)
        http2_close(duplex->http2, stamp);
    if (duplex->http)
        http_close(duplex->http, stamp);
    enter_both(duplex, LANE_IGNORED);
    if (inlet_connection(duplex->inlet)->opening_missed)
        session_explain(inlet_session(duplex->inlet), CAUSE_LATE_START);
    inlet_close(duplex->inlet);
}
