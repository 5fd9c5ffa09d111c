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
    /* Other numbers for raw IP. */
    LINK_RAW_BSD = 12,
    LINK_RAW_OPENBSD = 14,
    LINK_IPV4 = 228,
    LINK_IPV6 = 229,

    LOOPBACK_HEADER_BYTES = 4,

    ETHER_IPV4 = 0x0800,
    ETHER_IPV6 = 0x86dd,
    ETHER_BRIDGED = 0x6558, /* a whole Ethernet frame follows */
    ETHER_MPLS = 0x8847,
};

ALWAYS_INLINE bool ether_type_is_ip(uint16_t ether_type)
{
    return ether_type == ETHER_IPV4 || ether_type == ETHER_IPV6;
}

ALWAYS_INLINE uint16_t ether_type_after(Cursor *cursor, size_t skipped)
{
    cursor_skip(cursor, skipped);
    return cursor_u16be(cursor);
}

/* Moves past the link's own header, and gives the EtherType of what follows. False for a link that
 * is not known. */
ALWAYS_INLINE bool link_skip_header(uint32_t link_type, Cursor *cursor, uint16_t *ether_type)
{
    *ether_type = ETHER_IPV4; /* either version, which the header tells */
    switch (__builtin_expect(link_type, LINK_ETHERNET)) {
    case LINK_ETHERNET:
        *ether_type = ether_type_after(cursor, 12);
        return true;
    case LINK_SLL:
        *ether_type = ether_type_after(cursor, 14);
        return true;
    case LINK_SLL2:
        *ether_type = cursor_u16be(cursor);
        cursor_skip(cursor, 18);
        return true;
    case LINK_NULL:
    case LINK_LOOP:
        cursor_skip(cursor, LOOPBACK_HEADER_BYTES); /* each system has its own number for IPv6 */
        return true;
    case LINK_RAW:
    case LINK_RAW_BSD:
    case LINK_RAW_OPENBSD:
    case LINK_IPV4:
    case LINK_IPV6:
        return true;
    default:
        return false;
    }
}

Found link_read(const Frame *frame, Datagram *datagram);

/* The same for what follows an EtherType. */
Found link_read_payload(uint16_t ether_type, Cursor cursor, size_t snapped, Datagram *datagram);
