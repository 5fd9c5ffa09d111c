#include "dissect/capture/ip.h"

#include "dissect/base/cursor.h"

enum {
    IPV6_HOP_BY_HOP = 0,
    IPV6_ROUTING = 43,
    IPV6_FRAGMENT = 44,
    IPV6_AUTHENTICATION = 51,
    IPV6_DESTINATION = 60,

    IPV4_HEADER_BYTES = 20,
    TCP_HEADER_BYTES = 20,
    UDP_HEADER_BYTES = 8,
};

/* Drops link padding, and works out what the snap length took. A declared length of 0 is left
 * for the network card to fill in. */
static void set_payload(Datagram *datagram, Bytes rest, size_t declared, bool has_length,
                        size_t snapped)
{
    size_t size = has_length ? declared : rest.size + snapped;
    datagram->payload = bytes_head(rest, size);
    datagram->missing = size - datagram->payload.size;
}

static bool read_ipv4(Cursor cursor, size_t snapped, Datagram *datagram)
{
    size_t header_size = (size_t)(*cursor.at & 0xf) * 4;
    Bytes header = cursor_bytes(&cursor, header_size);
    if (header.size < IPV4_HEADER_BYTES)
        return false;
    size_t total = load_u16be(header.data + 2);
    if (total && total < header_size)
        return false;
    uint16_t fragment = load_u16be(header.data + 6);
    datagram->fragment_id = load_u16be(header.data + 4);
    datagram->fragment_offset = (fragment & 0x1fffU) * 8;
    datagram->more_fragments = fragment & 0x2000;
    datagram->is_fragment = fragment & 0x3fff;
    datagram->protocol = header.data[9];
    socket_set_ipv4(&datagram->source, header.data + 12);
    socket_set_ipv4(&datagram->destination, header.data + 16);
    set_payload(datagram, cursor_rest(&cursor), total - header_size, total != 0, snapped);
    return true;
}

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

static bool read_ipv6(Cursor cursor, size_t snapped, Datagram *datagram)
{
    Bytes header = cursor_bytes(&cursor, 40);
    if (cursor.overrun)
        return false;
    *datagram = (Datagram){.protocol = header.data[6]};
    memcpy(datagram->source.address, header.data + 8, 16);
    memcpy(datagram->destination.address, header.data + 24, 16);
    size_t size = load_u16be(header.data + 4);
    set_payload(datagram, cursor_rest(&cursor), size, size != 0, snapped);
    return datagram_skip_extensions(datagram);
}

Found datagram_read(Bytes bytes, size_t snapped, Datagram *datagram)
{
    unsigned version = bytes.size ? bytes.data[0] >> 4 : 0;
    if (bytes.size && version != 4 && version != 6)
        return FOUND_NO_IP;
    if ((version == 4 && read_ipv4(cursor_of(bytes), snapped, datagram)) ||
        (version == 6 && read_ipv6(cursor_of(bytes), snapped, datagram)))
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

bool segment_decode(const Datagram *datagram, Stamp stamp, Segment *segment)
{
    Bytes bytes = datagram->payload;
    if (datagram->protocol != IP_TCP || bytes.size < TCP_HEADER_BYTES)
        return false;
    size_t header_size = (size_t)(bytes.data[12] >> 4) * 4,
           full_size = bytes.size + datagram->missing;
    if (header_size < TCP_HEADER_BYTES || header_size > full_size)
        return false;
    segment->source = datagram->source;
    segment->destination = datagram->destination;
    segment->source.port = load_u16be(bytes.data);
    segment->destination.port = load_u16be(bytes.data + 2);
    segment->sequence = load_u32be(bytes.data + 4);
    segment->acknowledged = load_u32be(bytes.data + 8);
    segment->flags = bytes.data[13];
    segment->payload = bytes_skip(bytes, header_size);
    segment->missing = full_size - header_size - segment->payload.size;
    segment->stamp = stamp;
    return true;
}
