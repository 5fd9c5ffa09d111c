/* IP datagrams, and the TCP segments in them. Checksums are not looked at: on the
 * sending host they are filled in after the capture. */
#pragma once

#include "dissect/base/text.h"
#include "dissect/session/dissector.h"
#include "dissect/transport/segment.h"

enum {
    IP_TCP = 6,
    IP_UDP = 17,
};

typedef struct {
    Socket source, destination; /* without their ports */
    uint8_t protocol, hop_limit;
    Bytes payload;
    size_t missing; /* cut off the payload by the snap length */
    bool is_fragment, more_fragments;
    uint32_t fragment_id, fragment_offset;
} Datagram;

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

typedef struct {
    Socket source, destination;
    Bytes payload;
    size_t missing;
    Stamp stamp;
} UdpDatagram;

bool udp_decode(const Datagram *datagram, Stamp stamp, UdpDatagram *udp);
