/* The two byte streams of a TCP connection, and which reader each goes to: TLS, HTTP, WebSocket,
 * or a search for any of them. */
#pragma once

#include "dissect/session/session.h"
#include "dissect/transport/segment.h"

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
} TcpPayload;

void tcp_payload_open(TcpPayload *payload, Dissector *dissector, const Socket sockets[2],
                      Stamp stamp);
void tcp_payload_set_server(TcpPayload *payload, Side side);
void tcp_payload_from_start(TcpPayload *payload, Side side);

void tcp_payload_data(TcpPayload *payload, Side side, Bytes bytes, Stamp stamp);
void tcp_payload_gap(TcpPayload *payload, Side side, uint64_t size, FindingCode cause, Stamp stamp);
void tcp_payload_end(TcpPayload *payload, Side side, Stamp stamp);
void tcp_payload_reset(TcpPayload *payload, Side side);
void tcp_payload_tick(TcpPayload *payload, Nanos now);

void tcp_payload_close(TcpPayload *payload, Stamp stamp);
