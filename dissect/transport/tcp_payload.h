/* The two byte streams of a TCP connection, and which reader each goes to: TLS, HTTP, WebSocket,
 * or a search for any of them. */
#pragma once

#include "dissect/capture/ip.h"
#include "dissect/session/session.h"

typedef struct Http Http;
typedef struct Hunt Hunt;
typedef struct Tls Tls;
typedef struct WebSocket WebSocket;

typedef enum {
    LANE_NEW,       /* its first bytes will tell */
    LANE_SEARCHING, /* for a place from which it can be read */
    LANE_HTTP,
    LANE_WEBSOCKET,
    LANE_IGNORED,
} LaneState;

typedef struct {
    LaneState state;
    bool from_start; /* nothing is missing, so a WebSocket would have shown its upgrade */
    bool proxied;
    Buffer head;
    Hunt *hunt;
    uint64_t searched;
} Lane;

typedef struct {
    Session *session;
    Owner owners[2]; /* by Side */
    Side server;
    bool server_known, told_of_snap;
    uint8_t tunnels;
    Lane lanes[2];
    Tls *tls;
    Http *http;
    WebSocket *websocket;
} Stream;

void stream_open(Stream *stream, Dissector *dissector, const Socket sockets[2], Stamp stamp);
void stream_set_server(Stream *stream, Side side);
void stream_from_start(Stream *stream, Side side);

void stream_data(Stream *stream, Side side, Bytes bytes, Stamp stamp);
void stream_gap(Stream *stream, Side side, uint64_t size, FindingCode cause, Stamp stamp);
void stream_end(Stream *stream, Side side, Stamp stamp);
void stream_reset(Stream *stream, Side side);
void stream_tick(Stream *stream, Nanos now);

void stream_close(Stream *stream, Stamp stamp);
