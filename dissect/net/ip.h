/* From a link-layer frame to an IP datagram to a TCP segment. Checksums are not looked at: on the
 * sending host they are filled in after the capture. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/dissector.h"

enum {
    LINK_NULL = 0,
    LINK_ETHERNET = 1,
    LINK_RAW = 101,
    LINK_SLL = 113,
    LINK_SLL2 = 276,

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

typedef enum {
    LINK_DATAGRAM,
    LINK_NO_IP,
    LINK_UNKNOWN_TYPE,
} LinkResult;

LinkResult datagram_decode(const Frame *frame, Datagram *datagram);
/* Moves past IPv6 extension headers, or stops after that of a fragment. False if they are cut. */
bool datagram_skip_extensions(Datagram *datagram);

bool datagram_starts_quic(const Datagram *datagram);
bool segment_decode(const Datagram *datagram, Stamp stamp, Segment *segment);

bool socket_is_ipv4(const Socket *socket);
Socket socket_of_ipv4(const uint8_t address[4], uint16_t port);

/* "127.0.0.1:80" or "[::1]:80". */
Phrase socket_text(const Socket *socket);
