/* From a frame to the IP datagram in it, through link headers, tags and labels. */
#pragma once

#include "dissect/base/cursor.h"
#include "dissect/capture/ip.h"

enum {
    LINK_NULL = 0,
    LINK_ETHERNET = 1,
    LINK_RAW = 101,
    LINK_LOOP = 108,
    LINK_SLL = 113,
    LINK_SLL2 = 276,

    LOOPBACK_HEADER_BYTES = 4,

    ETHER_IPV4 = 0x0800,
    ETHER_BRIDGED = 0x6558, /* a whole Ethernet frame follows */
    ETHER_MPLS = 0x8847,
};

Found link_read(const Frame *frame, Datagram *datagram);

/* The same for what follows an EtherType. */
Found link_read_payload(uint16_t ether_type, Cursor cursor, size_t snapped, Datagram *datagram);
