/* A WebSocket on two byte streams that may have gaps. After one it searches for the next frame. */
#pragma once

#include "dissect/transport/http_head.h"
#include "dissect/transport/hunt.h"
#include "dissect/transport/websocket.h"

/* What the two ends agreed. */
typedef struct {
    Deflate deflate;
    const Protocol *protocol; /* where a baseline names it */
    bool in_step[2];          /* by Direction: the next byte starts a frame */
    Bytes early_client_bytes; /* sent without waiting for the answer */
    Phrase fault;             /* of the handshake, or "" */
} Upgrade;

/* The permessage-deflate that a response agrees to. */
Deflate deflate_of_response(const HttpHead *response);

typedef struct WebSocketChannel WebSocketChannel;

/* From here on the session carries packets. Takes over `hunts`, which are by Direction: searches
 * that have begun in a direction that is not in step, or null. */
WebSocketChannel *websocket_channel_open(Inlet *inlet, const Upgrade *upgrade, Hunt *const hunts[2],
                                         Stamp stamp);

/* Reads on from what such a search has found. */
void websocket_channel_resume(WebSocketChannel *channel, Direction from, const HuntResult *found);

void websocket_channel_feed(WebSocketChannel *channel, Direction from, Bytes bytes, Stamp stamp);

/* `size` may be SIZE_UNKNOWN. */
void websocket_channel_skip(WebSocketChannel *channel, Direction from, uint64_t size);

/* No more bytes will join those that a search holds. */
void websocket_channel_conclude(WebSocketChannel *channel, Direction from);

void websocket_channel_close(WebSocketChannel *channel, Stamp stamp);
