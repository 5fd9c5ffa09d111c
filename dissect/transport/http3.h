/* HTTP/3 (RFC 9114), with its datagrams (RFC 9297) and the streams of WebTransport.
 *
 * Streams depend on one another: headers on a table, a response on its request, WebTransport on its
 * session. One that must wait takes no bytes, so that they stay with QUIC, which limits them.
 */
#pragma once

#include "dissect/transport/exchange.h"

typedef struct Http3 Http3;
typedef struct Http3Stream Http3Stream;

Http3 *http3_new(Inlet *inlet);

/* Whether something has happened, since the last call, that a stream may be waiting for. */
bool http3_take_news(Http3 *http3);

void http3_datagram(Http3 *http3, Direction from, Bytes bytes, Stamp stamp);

/* These two are passed on to the connections inside. */
void http3_end(Http3 *http3, Ending end);
void http3_tick(Http3 *http3, Nanos now);

/* After all its streams. */
void http3_close(Http3 *http3, Stamp stamp);

/* RFC 9000, section 2.1. */
static inline Direction quic_stream_opener(StreamId id)
{
    return id & 1 ? FROM_SERVER : FROM_CLIENT;
}

static inline bool quic_stream_is_one_way(StreamId id)
{
    return id & 2;
}

Http3Stream *http3_stream_open(Http3 *http3, StreamId id);

/* Whether this direction can go on. Only then may it be fed, skipped or ended. */
bool http3_stream_is_ready(Http3Stream *stream, Direction from, Stamp stamp);

/* Makes it ready, by giving up what it waits for. */
void http3_stream_stop_waiting(Http3Stream *stream, Direction from, Stamp stamp);

/* Returns how many bytes it took, which is all unless it is no longer ready. It receives them. */
size_t http3_stream_feed(Http3Stream *stream, Direction from, Bytes bytes, Stamp stamp);
void http3_stream_skip(Http3Stream *stream, Direction from, uint64_t size, Stamp stamp);
void http3_stream_end(Http3Stream *stream, Direction from, StreamEnd end, Stamp stamp);
void http3_stream_close(Http3Stream *stream, Stamp stamp);
