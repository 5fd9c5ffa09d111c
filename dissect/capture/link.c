#include "dissect/capture/link.h"

enum {
    ETHER_NO_IP = 0,

    ETHER_VLAN = 0x8100,
    ETHER_OUTER_VLAN = 0x88a8,
    ETHER_OLD_OUTER_VLAN = 0x9100,
    ETHER_MPLS_MULTICAST = 0x8848,
    ETHER_PPPOE = 0x8864,

    PPP_IPV4 = 0x21,
    PPP_IPV6 = 0x57,
    MPLS_BOTTOM = 0x100,
};

/* RFC 2516. An odd first byte is the whole of a compressed protocol number (RFC 1661, 6.5). */
static uint16_t type_in_pppoe(Cursor *cursor)
{
    cursor_skip(cursor, 6);
    uint16_t protocol = cursor_u8(cursor);
    if (protocol % 2 == 0)
        protocol = (uint16_t)(protocol << 8 | cursor_u8(cursor));
    return protocol == PPP_IPV4 || protocol == PPP_IPV6 ? ETHER_IPV4 : ETHER_NO_IP;
}

/* MPLS does not say what it carries, so the first four bits must (RFC 4385, section 2). */
static uint16_t type_in_mpls(Cursor *cursor)
{
    while (!(cursor_u32be(cursor) & MPLS_BOTTOM) && !cursor->overrun)
        continue;
    unsigned nibble = cursor->left ? *cursor->at >> 4 : 0;
    if (nibble == 4 || nibble == 6)
        return ETHER_IPV4;
    cursor_skip(cursor, nibble == 0 ? 4 : 0); /* the control word of a pseudowire */
    return ETHER_BRIDGED;
}

static uint16_t inner_type(uint16_t type, Cursor *cursor)
{
    switch (type) {
    case ETHER_BRIDGED:
        return ether_type_after(cursor, 12);
    case ETHER_VLAN:
    case ETHER_OUTER_VLAN:
    case ETHER_OLD_OUTER_VLAN:
        return ether_type_after(cursor, 2);
    case ETHER_PPPOE:
        return type_in_pppoe(cursor);
    case ETHER_MPLS:
    case ETHER_MPLS_MULTICAST:
        return type_in_mpls(cursor);
    default:
        return ETHER_NO_IP;
    }
}

Found link_read_payload(uint16_t ether_type, Cursor cursor, size_t snapped, Datagram *datagram)
{
    while (!ether_type_is_ip(ether_type) && ether_type != ETHER_NO_IP)
        ether_type = inner_type(ether_type, &cursor);
    if (cursor.overrun && snapped)
        return FOUND_CUT;
    if (ether_type == ETHER_NO_IP)
        return FOUND_NO_IP;
    return datagram_read(cursor_rest(&cursor), snapped, datagram);
}

Found link_read(const Frame *frame, Datagram *datagram)
{
    Cursor cursor = cursor_of(frame->bytes);
    uint16_t type;
    if (!link_skip_header(frame->link_type, &cursor, &type))
        return FOUND_UNKNOWN_LINK;
    size_t snapped = frame->full_size - LESSER(frame->full_size, frame->bytes.size);
    if (ether_type_is_ip(type) &&
        !cursor.overrun) /* spares most frames a slow copy of the cursor */
        return datagram_read(cursor_rest(&cursor), snapped, datagram);
    return link_read_payload(type, (Cursor){cursor.at, cursor.left, cursor.overrun}, snapped,
                             datagram);
}
