#include "dissect/transport/tcp_payload.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/transport/http.h"
#include "dissect/transport/hunt.h"
#include "dissect/transport/proxy.h"
#include "dissect/transport/tls.h"
#include "dissect/transport/websocket.h"

enum {
    TELLING_BYTES = 8,
};

static void read_plain(Stream *stream, Side side, Bytes bytes, Stamp stamp);

static Direction direction_of(const Stream *stream, Side side)
{
    return side == stream->server ? FROM_SERVER : FROM_CLIENT;
}

static Side side_of(const Stream *stream, Direction from)
{
    return from == FROM_SERVER ? stream->server : !stream->server;
}

void stream_open(Stream *stream, Dissector *dissector, const Socket sockets[2], Stamp stamp)
{
    /* Side 0 has the lower port, which is the best guess at the server until there is a better. */
    *stream = (Stream){.session = session_open(dissector, ORIGIN_CAPTURE, stamp),
                       .owners = {socket_owner(&sockets[0]), socket_owner(&sockets[1])}};
    Connection *connection = stream->session->connection;
    connection->server_owner = stream->owners[0];
    connection->other_owner = stream->owners[1];
    connection->opening_missed = true;
    connection->server = memory_copy(bytes_of_text(socket_text(&sockets[0]).text));
    connection->client = memory_copy(bytes_of_text(socket_text(&sockets[1]).text));
}

void stream_set_server(Stream *stream, Side side)
{
    Connection *connection = stream->session->connection;
    if (!stream->server_known && side != stream->server) {
        char *client = connection->server;
        connection->server = connection->client;
        connection->client = client;
        stream->server = side;
        connection->server_owner = stream->owners[side];
    }
    if (!stream->server_known)
        connection->other_owner = OWNER_NO_GAME;
    stream->server_known = true;
}

void stream_from_start(Stream *stream, Side side)
{
    stream->lanes[side].from_start = true;
    stream->session->connection->opening_missed = false;
}

static void enter(Lane *lane, LaneState state)
{
    hunt_free(lane->hunt);
    buffer_free(&lane->head);
    *lane = (Lane){.state = state, .from_start = lane->from_start};
}

static void lose_place(Stream *stream, Side side)
{
    stream->lanes[side].from_start = false;
    enter(&stream->lanes[side], LANE_SEARCHING);
    if (stream->websocket)
        session_lose(stream->session, (Loss){direction_of(stream, side), SIZE_UNKNOWN, false});
}

/* Both directions turn to WebSocket together. One that was not in step with HTTP must search. */
static void start_websocket(Stream *stream, const Upgrade *upgrade, Stamp stamp)
{
    session_upgrade(stream->session, upgrade->protocol, stamp.time);
    if (upgrade->fault.text[0])
        session_report(stream->session, FINDING_WEBSOCKET_BAD_HANDSHAKE, place_at(stamp),
                       "browsers refuse the server's 101: %s", upgrade->fault.text);
    stream->websocket = websocket_new(stream->session, upgrade->deflate);
    for (Side side = 0; side < 2; side++) {
        Lane *lane = &stream->lanes[side];
        Direction from = direction_of(stream, side);
        if (upgrade->in_step[from]) {
            enter(lane, LANE_WEBSOCKET);
            continue;
        }
        if (lane->state != LANE_SEARCHING)
            enter(lane, LANE_SEARCHING);
        lane->from_start = false;
        session_lose(stream->session, (Loss){from, SIZE_UNKNOWN, false});
    }
    if (upgrade->early_client_bytes.size)
        read_plain(stream, !stream->server, upgrade->early_client_bytes, stamp);
}

static void join_mid_stream(Stream *stream, Side side, const HuntResult *found)
{
    if (found->masked || found->sender_known)
        stream_set_server(stream, found->masked || found->from == FROM_CLIENT ? !side : side);
    stream->server_known = true;
    session_report(stream->session, FINDING_CAPTURE_MID_STREAM, place_at(found->stamp),
                   "the upgrade was not captured, so frame boundaries and the server's side are "
                   "guessed and the init is missing");
    start_websocket(stream, &(Upgrade){.deflate = {.agreed = true}}, found->stamp);
}

typedef struct {
    Stream *stream;
    Side side;
} Replay;

static void replay_piece(void *context, Bytes bytes, Stamp stamp)
{
    const Replay *replay = context;
    read_plain(replay->stream, replay->side, bytes, stamp);
}

static void resume_websocket(Stream *stream, Side side, const HuntResult *found)
{
    Lane *lane = &stream->lanes[side];
    Hunt *hunt = lane->hunt;
    lane->hunt = NULL;
    if (!stream->websocket)
        join_mid_stream(stream, side, found);
    stream->session->connection->guessed = true;
    enter(lane, LANE_WEBSOCKET);
    websocket_resume(stream->websocket, direction_of(stream, side), found->boundary);
    hunt_replay(hunt, found, replay_piece, &(Replay){stream, side});
    hunt_free(hunt);
}

/* No more bytes will join those that the search holds. */
static void conclude_search(Stream *stream, Side side)
{
    Lane *lane = &stream->lanes[side];
    HuntResult found;
    if (lane->hunt && hunt_conclude(lane->hunt, stream->websocket != NULL, &found))
        resume_websocket(stream, side, &found);
}

static void hunt_in(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &stream->lanes[side];
    lane->searched += bytes.size;
    if (!stream->websocket && (lane->from_start || lane->searched > LIMIT_HUNT_BYTES)) {
        hunt_free(lane->hunt);
        lane->hunt = NULL;
        return;
    }
    if (!lane->hunt)
        lane->hunt = hunt_new(!stream->websocket || websocket_may_deflate(stream->websocket));
    HuntResult found;
    if (hunt_feed(lane->hunt, bytes, stamp, stream->websocket != NULL, &found))
        resume_websocket(stream, side, &found);
}

static void on_decrypted(void *context, Direction from, Bytes bytes, Stamp stamp)
{
    Stream *stream = context;
    session_receive(stream->session, bytes.size);
    read_plain(stream, side_of(stream, from), bytes, stamp);
}

static void skip_plain(Stream *stream, Side side, uint64_t size, Stamp stamp);

static void on_undecrypted(void *context, Direction from, Stamp stamp)
{
    Stream *stream = context;
    skip_plain(stream, side_of(stream, from), SIZE_UNKNOWN, stamp);
}

static void start_tls(Stream *stream, Side side, TlsStart start, Bytes bytes, Stamp stamp)
{
    if (start != TLS_MID_STREAM)
        stream_set_server(stream, start == TLS_CLIENT_HELLO ? !side : side);
    stream->server_known = true;
    stream->tls = tls_new(stream->session, (TlsSink){stream, on_decrypted, on_undecrypted});
    for (Side each = 0; each < 2; each++) {
        enter(&stream->lanes[each], LANE_NEW);
        stream->lanes[each].from_start = true;
    }
    tls_feed(stream->tls, direction_of(stream, side), bytes, stamp);
}

static void start_http2(Stream *stream, Side side, Stamp stamp)
{
    stream_set_server(stream, !side);
    stream->session->connection->transport = TRANSPORT_HTTP;
    session_explain(stream->session, CAUSE_HTTP2);
    session_report(
        stream->session, FINDING_CAPTURE_UNREAD, place_at(stamp),
        "HTTP/2 is not read; start the browser with --disable-http2, or save a HAR file");
    enter(&stream->lanes[0], LANE_IGNORED);
    enter(&stream->lanes[1], LANE_IGNORED);
}

/* Starts a reader if the bytes begin something that one can read. */
static bool recognise(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    Direction from;
    TlsStart start = stream->tls ? TLS_NOT : tls_probe(bytes);
    if (start != TLS_NOT) {
        start_tls(stream, side, start, bytes, stamp);
    } else if (bytes_start_with(bytes, LITERAL("PRI * HT"))) {
        start_http2(stream, side, stamp);
    } else if (http_probe(bytes, &from) &&
               (!stream->server_known || direction_of(stream, side) == from)) {
        stream_set_server(stream, from == FROM_SERVER ? side : !side);
        if (!stream->http)
            stream->http = http_new(stream->session);
        http_resume(stream->http, from);
        enter(&stream->lanes[side], LANE_HTTP);
        read_plain(stream, side, bytes, stamp);
    } else {
        return false;
    }
    return true;
}

static void read_new(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    Lane *lane = &stream->lanes[side];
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
        stream_set_server(stream, !side);
        session_credit(stream->session, proxy_size);
    }
    /* After a PROXY header the lane is new again, but only once. */
    lane->state = proxy_size && !lane->proxied ? LANE_NEW : LANE_SEARCHING;
    lane->proxied |= proxy_size > 0;
    if (bytes.size > proxy_size)
        read_plain(stream, side, bytes_skip(bytes, proxy_size), stamp);
    buffer_free(&head);
}

static void enter_tunnel(Stream *stream, Stamp stamp)
{
    bool too_deep = ++stream->tunnels > LIMIT_NESTING;
    if (too_deep)
        session_report(stream->session, FINDING_LIMIT_DEPTH, place_at(stamp),
                       "tunnels are nested more than %d deep; the rest is not read", LIMIT_NESTING);

    for (Side side = 0; side < 2; side++)
        enter(&stream->lanes[side], too_deep ? LANE_IGNORED : LANE_NEW);
}

static void read_http(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    Upgrade upgrade;
    HttpResult result =
        http_feed(stream->http, direction_of(stream, side), &bytes, stamp, &upgrade);
    if (result == HTTP_NOT_HTTP) {
        enter(&stream->lanes[side], LANE_SEARCHING);
        return;
    }
    if (result == HTTP_WEBSOCKET) {
        if (!stream->session->connection->path)
            session_report(stream->session, FINDING_CAPTURE_MID_STREAM, place_at(stamp),
                           "the request for the upgrade was not captured, so the path is unknown");
        start_websocket(stream, &upgrade, stamp);
    } else if (result == HTTP_TUNNEL) {
        enter_tunnel(stream, stamp);
    }
    if (bytes.size)
        read_plain(stream, side, bytes, stamp);
}

static void read_plain(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    switch (stream->lanes[side].state) {
    case LANE_WEBSOCKET:
        if (!websocket_feed(stream->websocket, direction_of(stream, side), bytes, stamp))
            lose_place(stream, side);
        break;
    case LANE_HTTP:
        read_http(stream, side, bytes, stamp);
        break;
    case LANE_NEW:
        read_new(stream, side, bytes, stamp);
        break;
    case LANE_SEARCHING:
        if (stream->websocket || !recognise(stream, side, bytes, stamp))
            hunt_in(stream, side, bytes, stamp);
        break;
    case LANE_IGNORED:
        break;
    }
}

static void skip_plain(Stream *stream, Side side, uint64_t size, Stamp stamp)
{
    Lane *lane = &stream->lanes[side];
    Direction from = direction_of(stream, side);
    conclude_search(stream, side);
    if (lane->state == LANE_IGNORED ||
        (lane->state == LANE_WEBSOCKET && websocket_skip(stream->websocket, from, size)) ||
        (stream->http && !stream->websocket && http_skip(stream->http, from, size, stamp)))
        return;
    lose_place(stream, side);
    Upgrade upgrade;
    if (from == FROM_SERVER && stream->http && !stream->websocket &&
        http_presume_upgrade(stream->http, &upgrade))
        start_websocket(stream, &upgrade, stamp);
}

void stream_data(Stream *stream, Side side, Bytes bytes, Stamp stamp)
{
    Connection *connection = stream->session->connection;
    connection->stream_bytes += bytes.size;
    session_receive(stream->session, bytes.size);
    connection->last_time = GREATER(connection->last_time, stamp.time);
    if (stream->tls)
        tls_feed(stream->tls, direction_of(stream, side), bytes, stamp);
    else
        read_plain(stream, side, bytes, stamp);
}

void stream_gap(Stream *stream, Side side, uint64_t size, FindingCode cause, Stamp stamp)
{
    conclude_search(stream, side);
    session_receive(stream->session, size);
    const char *sender = direction_name(direction_of(stream, side));
    if (cause == FINDING_CAPTURE_GAP)
        session_report(stream->session, cause, place_at(stamp),
                       "%" PRIu64 " byte%s from the %s never reached the capture", size,
                       plural(size), sender);
    else if (!stream->told_of_snap)
        session_report(stream->session, cause, place_at(stamp),
                       "the snap length cut %" PRIu64
                       " byte%s off a frame from the %s; record again with -s 0",
                       size, plural(size), sender);
    stream->told_of_snap |= cause == FINDING_CAPTURE_SNAP_LENGTH;
    if (stream->tls)
        tls_skip(stream->tls, direction_of(stream, side), size, stamp);
    else
        skip_plain(stream, side, size, stamp);
}

void stream_end(Stream *stream, Side side, Stamp stamp)
{
    if (stream->tls)
        tls_flush(stream->tls);
    conclude_search(stream, side);
    if (stream->lanes[side].state == LANE_HTTP)
        http_end(stream->http, direction_of(stream, side), stamp);
    session_end(stream->session, direction_of(stream, side), false);
}

void stream_reset(Stream *stream, Side side)
{
    session_end(stream->session, direction_of(stream, side), true);
}

void stream_tick(Stream *stream, Nanos now)
{
    if (stream->tls)
        tls_tick(stream->tls, now);
    session_tick(stream->session, now);
}

void stream_close(Stream *stream, Stamp stamp)
{
    if (stream->tls)
        tls_close(stream->tls, stamp);
    conclude_search(stream, stream->server);
    conclude_search(stream, !stream->server);
    conclude_search(stream, stream->server); /* the client may have shown it to be WebSocket */
    if (stream->websocket)
        websocket_close(stream->websocket, stamp);
    if (stream->http)
        http_close(stream->http, stamp);
    enter(&stream->lanes[0], LANE_IGNORED);
    enter(&stream->lanes[1], LANE_IGNORED);
    if (stream->session->connection->opening_missed)
        session_explain(stream->session, CAUSE_LATE_START);
    session_close(stream->session);
}
