/* IP datagrams, and the TCP segments in them. Checksums are not looked at: on the
 * sending host they are filled in after the capture. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/session/dissector.h"

enum {
    IP_TCP = 6,
    IP_UDP = 17,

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
    Socket source, destination; /* without their ports */
    uint8_t protocol;
    Bytes payload;
    size_t missing; /* cut off the payload by the snap length */
    bool is_fragment, more_fragments;
    uint32_t fragment_id, fragment_offset;
} Datagram;

typedef struct {
    Socket source, destination;
    uint32_t sequence, acknowledged;
    uint8_t flags;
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

typedef enum {
    FOUND_DATAGRAM,
    FOUND_NO_IP,
    FOUND_CUT, /* the snap length cut into a header */
    FOUND_UNKNOWN_LINK,
} Found;

/* Reads IPv4 or IPv6. `snapped` is how many bytes the snap length took off the end. */
Found datagram_read(Bytes bytes, size_t snapped, Datagram *datagram);

/* Moves past IPv6 extension headers, or stops after that of a fragment. False if they are cut. */
bool datagram_skip_extensions(Datagram *datagram);

bool segment_decode(const Datagram *datagram, Stamp stamp, Segment *segment);

typedef struct {
    Socket source, destination;
    Bytes payload;
} UdpDatagram;

bool udp_decode(const Datagram *datagram, UdpDatagram *udp);

/* Whether it starts with a packet of QUIC's handshake, which holds no data. */
bool udp_is_quic_handshake(const UdpDatagram *udp);

static inline bool socket_equal(const Socket *a, const Socket *b)
{
    return a->port == b->port && memcmp(a->address, b->address, sizeof a->address) == 0;
}

Owner socket_owner(const Socket *socket);
bool socket_is_ipv4(const Socket *socket);
Socket socket_of_ipv4(const uint8_t address[4], uint16_t port);

/* "127.0.0.1:80" or "[::1]:80". */
Phrase socket_text(const Socket *socket);
