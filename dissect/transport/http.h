/* HTTP/1.1 in both directions, up to an upgrade. This is the only user of llhttp. */
#pragma once

#include "dissect/transport/websocket_channel.h"

typedef struct Http Http;

typedef enum {
    HTTP_MORE,
    HTTP_NOT_HTTP,
    HTTP_WEBSOCKET,
    HTTP_TUNNEL, /* after CONNECT or another upgrade, anything may follow */
} HttpResult;

/* Whether the bytes start a request or a response, and so who sent them. */
bool http_probe(Bytes bytes, Direction *from);

Http *http_new(Inlet *inlet);

/* The next bytes of this direction start a message. */
void http_resume(Http *http, Direction from);

/* Leaves in `bytes` what follows HTTP. Fills `upgrade` for HTTP_WEBSOCKET. */
HttpResult http_feed(Http *http, Direction from, Bytes *bytes, Stamp stamp, Upgrade *upgrade);

/* Passes over a gap. Returns false if the place in the stream is lost. */
bool http_skip(Http *http, Direction from, uint64_t size, Stamp stamp);

/* After a gap in place of the answer: true if the client has asked for WebSocket. */
bool http_presume_upgrade(Http *http, Upgrade *upgrade);

void http_end(Http *http, Direction from, Stamp stamp);
void http_close(Http *http, Stamp stamp);

/* For a client: reads the head of the final response at the start of `bytes`, and returns its size.
 * Returns 0 while it is not all there, and sets `head->status` to -1 if it is not HTTP. */
size_t http_read_answer(Bytes bytes, HttpHead *head);
