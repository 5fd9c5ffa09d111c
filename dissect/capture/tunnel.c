#include "dissect/capture/tunnel.h"

#include "dissect/capture/link.h"

enum {
    IP_IN_IP = 4,
    IPV6_IN_IP = 41,
    IP_GRE = 47,
    IP_MPLS = 137,

    PORT_VXLAN = 4789,
    PORT_VXLAN_OF_LINUX = 8472,
    PORT_GENEVE = 6081,
    PORT_MPLS = 6635,

    VXLAN_HAS_NETWORK = 0x08,

    GRE_CHECKSUM = 0x8000,
    GRE_KEY = 0x2000,
    GRE_SEQUENCE = 0x1000,
    ETHER_ERSPAN = 0x88be,
    ETHER_ERSPAN_3 = 0x22eb,

    NO_TUNNEL = -1,
};

/* Each of these moves past its header, and returns the EtherType of what follows, or NO_TUNNEL. */

/* RFC 2784 and 2890. Mirror ports put ERSPAN inside, whose type I has no sequence and no header. */
static int32_t open_gre(Cursor *cursor)
{
    uint16_t flags = cursor_u16be(cursor), type = cursor_u16be(cursor);
    cursor_skip(cursor,
                4 * (size_t)__builtin_popcount(flags & (GRE_CHECKSUM | GRE_KEY | GRE_SEQUENCE)));
    if (type == ETHER_ERSPAN) {
        cursor_skip(cursor, flags & GRE_SEQUENCE ? 8 : 0);
        return ETHER_BRIDGED;
    }
    if (type == ETHER_ERSPAN_3) {
        cursor_skip(cursor, 11);
        cursor_skip(cursor, cursor_u8(cursor) & 1 ? 8 : 0);
        return ETHER_BRIDGED;
    }
    return type;
}

/* RFC 7348. */
static int32_t open_vxlan(Cursor *cursor)
{
    uint8_t flags = cursor_u8(cursor);
    cursor_skip(cursor, 7);
    return flags & VXLAN_HAS_NETWORK ? ETHER_BRIDGED : NO_TUNNEL;
}

/* RFC 8926. The first byte holds the version, which is 0, and the length of the options. */
static int32_t open_geneve(Cursor *cursor)
{
    uint8_t option_words = cursor_u8(cursor);
    cursor_skip(cursor, 1);
    uint16_t type = cursor_u16be(cursor);
    cursor_skip(cursor, 4 + 4 * (size_t)option_words);
    return option_words < 0x40 ? type : NO_TUNNEL;
}

static int32_t open_udp(const Datagram *datagram, Cursor *cursor)
{
    UdpDatagram udp;
    if (!udp_decode(datagram, (Stamp){}, &udp))
        return NO_TUNNEL;
    *cursor = cursor_of(udp.payload);
    switch (udp.destination.port) {
    case PORT_VXLAN:
    case PORT_VXLAN_OF_LINUX:
        return open_vxlan(cursor);
    case PORT_GENEVE:
        return open_geneve(cursor);
    case PORT_MPLS:
        return ETHER_MPLS;
    default:
        return NO_TUNNEL;
    }
}

static int32_t open_any(const Datagram *datagram, Cursor *cursor)
{
    switch (datagram->protocol) {
    case IP_IN_IP:
    case IPV6_IN_IP:
        return ETHER_IPV4;
    case IP_GRE:
        return open_gre(cursor);
    case IP_MPLS:
        return ETHER_MPLS;
    default:
        return open_udp(datagram, cursor);
    }
}

bool tunnel_open(Datagram *datagram, Found *found)
{
    Cursor cursor = cursor_of(datagram->payload);
    int32_t type = open_any(datagram, &cursor);
    if (type == NO_TUNNEL)
        return false;
    Datagram inner;
    *found = link_read_payload((uint16_t)type, cursor, datagram->missing, &inner);
    if (*found == FOUND_DATAGRAM)
        *datagram = inner;
    /* A port is only a hint, so UDP that holds no IP stays UDP. */
    return *found != FOUND_NO_IP || datagram->protocol != IP_UDP;
}
