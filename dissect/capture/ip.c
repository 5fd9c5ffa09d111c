#include "dissect/capture/ip.h"

#include "dissect/capture/ip_headers.h"

enum {
    IPV6_HOP_BY_HOP = 0,
    IPV6_ROUTING = 43,
    IPV6_FRAGMENT = 44,
    IPV6_AUTHENTICATION = 51,
    IPV6_DESTINATION = 60,
};

static bool is_extension(uint8_t protocol)
{
    return protocol == IPV6_HOP_BY_HOP || protocol == IPV6_ROUTING || protocol == IPV6_FRAGMENT ||
           protocol == IPV6_AUTHENTICATION || protocol == IPV6_DESTINATION;
}

bool datagram_skip_extensions(Datagram *datagram)
{
    Cursor cursor = cursor_of(datagram->payload);
    while (is_extension(datagram->protocol) && !datagram->is_fragment && !cursor.overrun) {
        uint8_t kind = datagram->protocol;
        datagram->protocol = cursor_u8(&cursor);
        size_t length = cursor_u8(&cursor);
        if (kind != IPV6_FRAGMENT) {
            cursor_skip(&cursor, length * (kind == IPV6_AUTHENTICATION ? 4 : 8) + 6);
            continue;
        }
        uint16_t fragment = cursor_u16be(&cursor);
        datagram->fragment_id = cursor_u32be(&cursor);
        datagram->fragment_offset = fragment & 0xfff8U;
        datagram->more_fragments = fragment & 1;
        datagram->is_fragment = fragment & 0xfff9;
    }
    datagram->payload = cursor_rest(&cursor);
    return !cursor.overrun;
}

Found datagram_read(Bytes bytes, size_t snapped, Datagram *datagram)
{
    unsigned version = ip_version(bytes);
    if (bytes.size && version != 4 && version != 6)
        return FOUND_NO_IP;
    if ((version == 4 && datagram_read_ipv4(cursor_of(bytes), snapped, datagram)) ||
        (version == 6 && datagram_read_ipv6(cursor_of(bytes), snapped, datagram) &&
         datagram_skip_extensions(datagram)))
        return FOUND_DATAGRAM;
    return snapped ? FOUND_CUT : FOUND_NO_IP;
}

bool udp_decode(const Datagram *datagram, Stamp stamp, UdpDatagram *udp)
{
    Bytes bytes = datagram->payload;
    if (datagram->protocol != IP_UDP || bytes.size < UDP_HEADER_BYTES)
        return false;
    *udp = (UdpDatagram){datagram->source, datagram->destination,
                         bytes_skip(bytes, UDP_HEADER_BYTES), datagram->missing, stamp};
    udp->source.port = load_u16be(bytes.data);
    udp->destination.port = load_u16be(bytes.data + 2);
    return true;
}
