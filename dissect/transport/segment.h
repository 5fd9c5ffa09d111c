/* The ends of a connection, and the TCP segments between them. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/session/inlet.h"

enum {
    TCP_FIN = 0x01,
    TCP_SYN = 0x02,
    TCP_RST = 0x04,
    TCP_PSH = 0x08,
    TCP_ACK = 0x10,
};

/* IPv4 addresses are kept in their IPv6 form, ::ffff:a.b.c.d. */
typedef struct {
    uint8_t address[16];
    uint16_t port;
} Socket;

typedef struct {
    Socket source, destination;
    uint32_t sequence, acknowledged;
    uint8_t flags, hop_limit;
    Bytes payload;
    size_t missing;
    Stamp stamp;
} Segment;

static inline size_t segment_data_size(const Segment *segment)
{
    return segment->payload.size + segment->missing;
}

static inline bool segment_is_first_syn(const Segment *segment)
{
    return (segment->flags & (TCP_SYN | TCP_ACK)) == TCP_SYN;
}

/* One end of a connection, 0 or 1. Which is the server may be learnt late. */
typedef unsigned Side;

typedef struct {
    Socket sockets[2]; /* by Side; the lesser first */
} SocketPair;

/* The side that sent the segment. */
static inline Side segment_side(const Segment *segment)
{
    const Socket *source = &segment->source, *destination = &segment->destination;
    if (source->port != destination->port)
        return source->port > destination->port;
    return memcmp(source, destination, sizeof *source) > 0;
}

static inline Side socket_pair_of(const Segment *segment, SocketPair *pair)
{
    Side side = segment_side(segment);
    pair->sockets[side] = segment->source;
    pair->sockets[!side] = segment->destination;
    return side;
}

static inline bool socket_equal(const Socket *a, const Socket *b)
{
    return a->port == b->port && memcmp(a->address, b->address, sizeof a->address) == 0;
}

#define IPV4_PREFIX LITERAL("\0\0\0\0\0\0\0\0\0\0\xff\xff")

/* In place and in one store, since copying what was just written in pieces stalls the processor. */
static inline void socket_set_ipv4(Socket *socket, const uint8_t address[4])
{
    uint32_t mark, last;
    memcpy(&mark, IPV4_PREFIX.data + 8, sizeof mark);
    memcpy(&last, address, sizeof last);
    uint32_t whole [[gnu::vector_size(sizeof socket->address)]] = {0, 0, mark, last};
    memcpy(socket->address, &whole, sizeof whole);
}

Owner socket_owner(const Socket *socket);
bool socket_is_ipv4(const Socket *socket);
Socket socket_of_ipv4(const uint8_t address[4], uint16_t port);

/* As session_open(), for a connection of a capture. */
Inlet *inlet_open_between(Dissector *dissector, const Socket *server, const Socket *client,
                          Stamp stamp);
