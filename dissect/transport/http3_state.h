/* What the streams of one HTTP/3 connection share. Private to http3.c and http3_stream.c. */
#pragma once

#include "dissect/base/ranges.h"
#include "dissect/base/table.h"
#include "dissect/transport/http3.h"
#include "dissect/transport/qpack.h"

typedef struct {
    Direction from;
    Stamp stamp;
    Bytes bytes; /* owned */
} EarlyDatagram;

struct Http3 {
    Inlet *inlet;
    Qpack tables[2]; /* by the Direction of the headers */
    Table tunnels;   /* the exchanges that have opened a connection, by their stream */
    Ranges requests; /* a quarter of the id of each stream whose request has been read or lost */
    ARRAY(EarlyDatagram) early_datagrams;
    bool has_news;
};

/* The request on this stream has been read, or never will be. `exchange` may be null. Returns true
 * if it is a WebTransport session, which then stays open for its streams until the end. */
bool http3_settle_request(Http3 *http3, StreamId id, Exchange *exchange, Stamp stamp);

/* These two are for a WebSocket, whose exchange stays its stream's. */
void http3_add_tunnel(Http3 *http3, StreamId id, Exchange *exchange);
void http3_remove_tunnel(Http3 *http3, StreamId id);

static inline bool http3_awaits_request(const Http3 *http3, StreamId id)
{
    return id % 4 == 0 && !ranges_have(&http3->requests, id / 4);
}

/* Null if that stream opened none. */
WebTransport *http3_webtransport(const Http3 *http3, StreamId id);

/* Takes the payload of a SETTINGS frame. */
void http3_read_settings(Http3 *http3, Direction from, Bytes settings);
