/* One request and its response, on a stream of HTTP/2 or HTTP/3.
 *
 * An ordinary one has bodies, which may be maps. An extended CONNECT opens a connection of its own:
 * a WebSocket (RFC 8441 and 9220) or a WebTransport session.
 */
#pragma once

#include "dissect/transport/webtransport.h"

typedef struct Exchange Exchange;

/* `websocket` is the transport that a WebSocket on it would have. */
Exchange *exchange_new(Inlet *carrier, Transport websocket);

/* Each header of a block, and then its end. A block that is not `whole` lacks some headers. */
void exchange_add_header(Exchange *exchange, Direction from, Bytes name, Bytes value);
void exchange_end_headers(Exchange *exchange, Direction from, bool whole, Stamp stamp);

/* For a response that was pushed, or asked for in HTTP/1.1. */
void exchange_presume_request(Exchange *exchange);

/* Credits the bytes to the carrier, if it can read them. */
void exchange_data(Exchange *exchange, Direction from, Bytes bytes, Stamp stamp);

/* `size` is how much data was lost, or SIZE_UNKNOWN if it may be anything, headers too. */
void exchange_skip(Exchange *exchange, Direction from, uint64_t size, Stamp stamp);

typedef enum {
    STREAM_FINISHED,
    STREAM_CANCELLED,
    STREAM_FAILED,
} StreamEnd;

void exchange_end(Exchange *exchange, Direction from, StreamEnd end, Stamp stamp);

/* The connection that it has opened, or null. */
Inlet *exchange_inlet(const Exchange *exchange);
WebTransport *exchange_webtransport(const Exchange *exchange);

void exchange_close(Exchange *exchange, Stamp stamp);
