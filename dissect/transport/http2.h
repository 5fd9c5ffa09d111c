/* The frames and streams of HTTP/2 (RFC 9113). */
#pragma once

#include "dissect/session/inlet.h"

typedef struct Http2 Http2;

/* Whether the first eight bytes start either end's preface, and so who sent them. */
bool http2_probe(Bytes bytes, Direction *from);

Http2 *http2_new(Inlet *inlet);
void http2_feed(Http2 *http2, Direction from, Bytes bytes, Stamp stamp);

/* Any stream may have lost anything. Reading goes on at the next frame that can be told. */
void http2_skip(Http2 *http2, Direction from, Stamp stamp);

/* These two are passed on to the connections inside. */
void http2_end(Http2 *http2, Ending end);
void http2_tick(Http2 *http2, Nanos now);

void http2_close(Http2 *http2, Stamp stamp);
