#include "dissect/transport/tcp_payload.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/session/detection.h"
#include "dissect/transport/http.h"
#include "dissect/transport/hunt.h"
#include "dissect/transport/proxy.h"
#include "dissect/transport/tls.h"
#include "dissect/transport/websocket.h"

enum {
    TELLING_BYTES = 8,
};

static void read_plain(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp);

static Direction direction_of(const TcpPayload *payload, Side side)
{
    return side == payload->server ? FROM_SERVER : FROM_CLIENT;
}

static Side side_of(const TcpPayload *payload, Direction from)
{
    return from == FROM_SERVER ? payload->server : !payload->server;
}

void tcp_payload_open(TcpPayload *payload, Dissector *dissector, const Socket sockets[2],
                      Stamp stamp)
{
    /* Side 0 has the lower port, which is the best guess at the server until there is a better. */
    *payload = (TcpPayload){.session = session_open(dissector, ORIGIN_CAPTURE, stamp),
                            .owners = {socket_owner(&sockets[0]), socket_owner(&sockets[1])}};
    Connection *connection = payload->session->connection;
    connection->server_owner = payload->owners[0];
    connection->other_owner = payload->owners[1];
    connection->opening_missed = true;
    connection->server = memory_copy(bytes_of_text(socket_text(&sockets[0]).text));
    connection->client = memory_copy(bytes_of_text(socket_text(&sockets[1]).text));
}

void tcp_payload_set_server(TcpPayload *payload, Side side)
{
    Connection *connection = payload->session->connection;
    if (!payload->server_known && side != payload->server) {
        char *client = connection->server;
        connection->server = connection->client;
        connection->client = client;
        payload->server = side;
        connection->server_owner = payload->owners[side];
    }
    if (!payload->server_known)
        connection->other_owner = OWNER_NO_GAME;
    payload->server_known = true;
}

void tcp_payload_from_start(TcpPayload *payload, Side side)
{
    payload->lanes[side].from_start = true;
    payload->session->connection->opening_missed = false;
}

static void enter(Lane *lane, LaneState state)
{
    hunt_free(lane->hunt);
    buffer_free(&lane->head);
    *lane = (Lane){.state = state, .from_start = lane->from_start};
}

static void lose_place(TcpPayload *payload, Side side)
{
    payload->lanes[side].from_start = false;
    enter(&payload->lanes[side], LANE_SEARCHING);
    if (payload->websocket)
        session_lose(payload->session, (Loss){direction_of(payload, side), SIZE_UNKNOWN, false});
}

/* Both directions turn to WebSocket together. One that was not in step with HTTP must search. */
static void start_websocket(TcpPayload *payload, const Upgrade *upgrade, Stamp stamp)
{
    session_upgrade(payload->session, upgrade->protocol, stamp.time);
    if (upgrade->fault.text[0])
        session_report(payload->session, FINDING_WEBSOCKET_BAD_HANDSHAKE, place_at(stamp),
                       "browsers refuse the server's 101: %s", upgrade->fault.text);
    payload->websocket = websocket_new(payload->session, upgrade->deflate);
    for (Side side = 0; side < 2; side++) {
        Lane *lane = &payload->lanes[side];
        Direction from = direction_of(payload, side);
        if (upgrade->in_step[from]) {
            enter(lane, LANE_WEBSOCKET);
            continue;
        }
        if (lane->state != LANE_SEARCHING)
            enter(lane, LANE_SEARCHING);
        lane->from_start = false;
        session_lose(payload->session, (Loss){from, SIZE_UNKNOWN, false});
    }
    if (upgrade->early_client_bytes.size)
        read_plain(payload, !payload->server, upgrade->early_client_bytes, stamp);
}

static void join_mid_stream(TcpPayload *payload, Side side, const HuntResult *found)
{
    if (found->masked || found->sender_known)
        tcp_payload_set_server(payload, found->masked || found->from == FROM_CLIENT ? !side : side);
    payload->server_known = true;
    session_report(payload->session, FINDING_CAPTURE_MID_STREAM, place_at(found->stamp),
                   "the upgrade was not captured, so frame boundaries and the server's side are "
                   "guessed and the init is missing");
    start_websocket(payload, &(Upgrade){.deflate = {.agreed = true}}, found->stamp);
}

typedef struct {
    TcpPayload *payload;
    Side side;
} HuntedSide;

static void replay_piece(void *context, Bytes bytes, Stamp stamp)
{
    const HuntedSide *replay = context;
    read_plain(replay->payload, replay->side, bytes, stamp);
}

static void resume_websocket(TcpPayload *payload, Side side, const HuntResult *found)
{
    Lane *lane = &payload->lanes[side];
    Hunt *hunt = lane->hunt;
    lane->hunt = NULL;
    if (!payload->websocket)
        join_mid_stream(payload, side, found);
    payload->session->connection->guessed = true;
    enter(lane, LANE_WEBSOCKET);
    websocket_resume(payload->websocket, direction_of(payload, side), found->boundary);
    hunt_replay(hunt, found, replay_piece, &(HuntedSide){payload, side});
    hunt_free(hunt);
}

/* No more bytes will join those that the search holds. */
static void conclude_search(TcpPayload *payload, Side side)
{
    Lane *lane = &payload->lanes[side];
    HuntResult found;
    if (lane->hunt && hunt_conclude(lane->hunt, payload->websocket != NULL, &found))
        resume_websocket(payload, side, &found);
}

static void hunt_in(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &payload->lanes[side];
    lane->searched += bytes.size;
    if (!payload->websocket && (lane->from_start || lane->searched > LIMIT_HUNT_BYTES)) {
        hunt_free(lane->hunt);
        lane->hunt = NULL;
        return;
    }
    if (!lane->hunt)
        lane->hunt = hunt_new(!payload->websocket || websocket_may_deflate(payload->websocket));
    HuntResult found;
    if (hunt_feed(lane->hunt, bytes, stamp, payload->websocket != NULL, &found))
        resume_websocket(payload, side, &found);
}

static void on_decrypted(void *context, Direction from, Bytes bytes, Stamp stamp)
{
    TcpPayload *payload = context;
    session_receive(payload->session, bytes.size);
    read_plain(payload, side_of(payload, from), bytes, stamp);
}

static void skip_plain(TcpPayload *payload, Side side, uint64_t size, Stamp stamp);

static void on_undecrypted(void *context, Direction from, Stamp stamp)
{
    TcpPayload *payload = context;
    skip_plain(payload, side_of(payload, from), SIZE_UNKNOWN, stamp);
}

static void start_tls(TcpPayload *payload, Side side, TlsStart start, Bytes bytes, Stamp stamp)
{
    if (start != TLS_MID_STREAM)
        tcp_payload_set_server(payload, start == TLS_CLIENT_HELLO ? !side : side);
    payload->server_known = true;
    payload->tls = tls_new(payload->session, (TlsSink){payload, on_decrypted, on_undecrypted});
    for (Side each = 0; each < 2; each++) {
        enter(&payload->lanes[each], LANE_NEW);
        payload->lanes[each].from_start = true;
    }
    tls_feed(payload->tls, direction_of(payload, side), bytes, stamp);
}

static void start_http2(TcpPayload *payload, Side side, Stamp stamp)
{
    tcp_payload_set_server(payload, !side);
    payload->session->connection->transport = TRANSPORT_HTTP;
    session_explain(payload->session, CAUSE_HTTP2);
    session_report(
        payload->session, FINDING_CAPTURE_UNREAD, place_at(stamp),
        "HTTP/2 is not read; start the browser with --disable-http2, or save a HAR file");
    enter(&payload->lanes[0], LANE_IGNORED);
    enter(&payload->lanes[1], LANE_IGNORED);
}

/* Starts a reader if the bytes begin something that one can read. */
static bool recognise(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    Direction from;
    TlsStart start = payload->tls ? TLS_NOT : tls_probe(bytes);
    if (start != TLS_NOT) {
        start_tls(payload, side, start, bytes, stamp);
    } else if (bytes_start_with(bytes, LITERAL("PRI * HT"))) {
        start_http2(payload, side, stamp);
    } else if (http_probe(bytes, &from) &&
               (!payload->server_known || direction_of(payload, side) == from)) {
        tcp_payload_set_server(payload, from == FROM_SERVER ? side : !side);
        if (!payload->http)
            payload->http = http_new(payload->session);
        http_resume(payload->http, from);
        enter(&payload->lanes[side], LANE_HTTP);
        read_plain(payload, side, bytes, stamp);
    } else {
        return false;
    }
    return true;
}

static void read_new(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &payload->lanes[side];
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
    lane->head = (Buffer){0};
    if (proxy_size) {
        tcp_payload_set_server(payload, !side);
        session_credit(payload->session, proxy_size);
    }
    /* After a PROXY header the lane is new again, but only once. */
    lane->state = proxy_size && !lane->proxied ? LANE_NEW : LANE_SEARCHING;
    lane->proxied |= proxy_size > 0;
    if (bytes.size > proxy_size)
        read_plain(payload, side, bytes_skip(bytes, proxy_size), stamp);
    buffer_free(&head);
}

static void enter_tunnel(TcpPayload *payload, Stamp stamp)
{
    bool too_deep = ++payload->tunnels > LIMIT_NESTING;
    if (too_deep)
        session_report(payload->session, FINDING_LIMIT_DEPTH, place_at(stamp),
                       "tunnels are nested more than %d deep; the rest is not read", LIMIT_NESTING);

    for (Side side = 0; side < 2; side++)
        enter(&payload->lanes[side], too_deep ? LANE_IGNORED : LANE_NEW);
}

static void read_http(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    Upgrade upgrade;
    HttpResult result =
        http_feed(payload->http, direction_of(payload, side), &bytes, stamp, &upgrade);
    if (result == HTTP_NOT_HTTP) {
        enter(&payload->lanes[side], LANE_SEARCHING);
        return;
    }
    if (result == HTTP_WEBSOCKET) {
        if (!payload->session->connection->path)
            session_report(payload->session, FINDING_CAPTURE_MID_STREAM, place_at(stamp),
                           "the request for the upgrade was not captured, so the path is unknown");
        start_websocket(payload, &upgrade, stamp);
    } else if (result == HTTP_TUNNEL) {
        enter_tunnel(payload, stamp);
    }
    if (bytes.size)
        read_plain(payload, side, bytes, stamp);
}

static void read_plain(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    switch (payload->lanes[side].state) {
    case LANE_WEBSOCKET:
        if (!websocket_feed(payload->websocket, direction_of(payload, side), bytes, stamp))
            lose_place(payload, side);
        break;
    case LANE_HTTP:
        read_http(payload, side, bytes, stamp);
        break;
    case LANE_NEW:
        read_new(payload, side, bytes, stamp);
        break;
    case LANE_SEARCHING:
        if (payload->websocket || !recognise(payload, side, bytes, stamp))
            hunt_in(payload, side, bytes, stamp);
        break;
    case LANE_IGNORED:
        break;
    }
}

static void skip_plain(TcpPayload *payload, Side side, uint64_t size, Stamp stamp)
{
    Lane *lane = &payload->lanes[side];
    Direction from = direction_of(payload, side);
    conclude_search(payload, side);
    if (lane->state == LANE_IGNORED ||
        (lane->state == LANE_WEBSOCKET && websocket_skip(payload->websocket, from, size)) ||
        (payload->http && !payload->websocket && http_skip(payload->http, from, size, stamp)))
        return;
    lose_place(payload, side);
    Upgrade upgrade;
    if (from == FROM_SERVER && payload->http && !payload->websocket &&
        http_presume_upgrade(payload->http, &upgrade))
        start_websocket(payload, &upgrade, stamp);
}

void tcp_payload_data(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp)
{
    Connection *connection = payload->session->connection;
    connection->stream_bytes += bytes.size;
    session_receive(payload->session, bytes.size);
    connection->last_time = GREATER(connection->last_time, stamp.time);
    if (payload->tls)
        tls_feed(payload->tls, direction_of(payload, side), bytes, stamp);
    else
        read_plain(payload, side, bytes, stamp);
}

void tcp_payload_gap(TcpPayload *payload, Side side, uint64_t size, FindingCode cause, Stamp stamp)
{
    conclude_search(payload, side);
    session_receive(payload->session, size);
    const char *sender = direction_name(direction_of(payload, side));
    if (cause == FINDING_CAPTURE_GAP)
        session_report(payload->session, cause, place_at(stamp),
                       "%" PRIu64 " byte%s from the %s never reached the capture", size,
                       plural(size), sender);
    else if (!payload->told_of_snap)
        session_report(payload->session, cause, place_at(stamp),
                       "the snap length cut %" PRIu64
                       " byte%s off a frame from the %s; record again with -s 0",
                       size, plural(size), sender);
    payload->told_of_snap |= cause == FINDING_CAPTURE_SNAP_LENGTH;
    if (payload->tls)
        tls_skip(payload->tls, direction_of(payload, side), size, stamp);
    else
        skip_plain(payload, side, size, stamp);
}

void tcp_payload_end(TcpPayload *payload, Side side, Stamp stamp)
{
    if (payload->tls)
        tls_flush(payload->tls);
    conclude_search(payload, side);
    if (payload->lanes[side].state == LANE_HTTP)
        http_end(payload->http, direction_of(payload, side), stamp);
    session_end(payload->session, direction_of(payload, side), false);
}

void tcp_payload_reset(TcpPayload *payload, Side side)
{
    session_end(payload->session, direction_of(payload, side), true);
}

void tcp_payload_tick(TcpPayload *payload, Nanos now)
{
    if (payload->tls)
        tls_tick(payload->tls, now);
    session_tick(payload->session, now);
}

void tcp_payload_close(TcpPayload *payload, Stamp stamp)
{
    if (payload->tls)
        tls_close(payload->tls, stamp);
    conclude_search(payload, payload->server);
    conclude_search(payload, !payload->server);
    conclude_search(payload, payload->server); /* the client may have shown it to be WebSocket */
    if (payload->websocket)
        websocket_close(payload->websocket, stamp);
    if (payload->http)
        http_close(payload->http, stamp);
    enter(&payload->lanes[0], LANE_IGNORED);
    enter(&payload->lanes[1], LANE_IGNORED);
    if (payload->session->connection->opening_missed)
        session_explain(payload->session, CAUSE_LATE_START);
    session_close(payload->session);
}
