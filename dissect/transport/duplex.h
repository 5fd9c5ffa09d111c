/* The two byte streams of a TCP connection, and which reader each goes to: TLS, HTTP, HTTP/2,
 * WebSocket, or a search for any of them. */
#pragma once

#include "dissect/session/inlet.h"
#include "dissect/transport/segment.h"

typedef struct Http Http;
typedef struct Hunt Hunt;
typedef struct Tls Tls;
typedef struct Http2 Http2;
typedef struct WebSocketChannel WebSocketChannel;

typedef enum {
    LANE_NEW,       /* its first bytes will tell */
    LANE_SEARCHING, /* for a place from which it can be read */
    LANE_HTTP,
    LANE_HTTP2,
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
    Inlet *inlet;
    Owner owners[2]; /* by Side */
    Side server;
    bool server_known, told_of_snap;
    uint8_t tunnels;
    Lane lanes[2];
    Tls *tls;
    Http *http;
    Http2 *http2;
    WebSocketChannel *websocket;
} Duplex;

void duplex_open(Duplex *duplex, Dissector *dissector, const Socket sockets[2], Stamp stamp);
void duplex_set_server(Duplex *duplex, Side side);
void duplex_from_start(Duplex *duplex, Side side);

void duplex_data(Duplex *duplex, Side side, Bytes bytes, Stamp stamp);
void duplex_gap(Duplex *duplex, Side side, uint64_t size, FindingCode cause, Stamp stamp);
void duplex_end(Duplex *duplex, Side side, Stamp stamp);
void duplex_reset(Duplex *duplex, Side side);
void duplex_tick(Duplex *duplex, Nanos now);

void duplex_close(Duplex *duplex, Stamp stamp);
