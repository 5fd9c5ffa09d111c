/* WebSocket frames to packets: unmasked, joined and inflated (RFC 6455 and RFC 7692). */
#pragma once

#include "dissect/session/inlet.h"

typedef struct {
    bool agreed;         /* also where the handshake was not seen */
    bool no_takeover[2]; /* by Direction */
} Deflate;

typedef struct WebSocket WebSocket;

WebSocket *websocket_new(Inlet *inlet, Deflate deflate);
bool websocket_may_deflate(const WebSocket *websocket);

/* These two return false when the place of the next frame is lost. The caller then searches for
 * one, and calls websocket_resume() before it feeds on. */
bool websocket_feed(WebSocket *websocket, Direction from, Bytes bytes, Stamp stamp);
bool websocket_skip(WebSocket *websocket, Direction from, uint64_t size);
void websocket_resume(WebSocket *websocket, Direction from, Boundary boundary);

void websocket_close(WebSocket *websocket, Stamp stamp);

/* Checks the payload of a close frame, after masking the secrets in it. */
void websocket_check_close(Session *session, Direction from, Buffer *frame, Stamp stamp);
