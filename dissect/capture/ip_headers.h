/* The headers that nearly every frame has. They are read inline, so that what they say reaches the
 * segment through registers. */
#pragma once

#include "dissect/base/cursor.h"
#include "dissect/capture/ip.h"

enum {
    IPV4_HEADER_BYTES = 20,
    IPV6_HEADER_BYTES = 40,
    TCP_HEADER_BYTES = 20,
    UDP_HEADER_BYTES = 8,
};

/* 0 if there are no bytes. */
ALWAYS_INLINE unsigned ip_version(Bytes bytes)
{
    return bytes.size ? bytes.data[0] >> 4 : 0;
}

/* Drops link padding, and works out what the snap length took. A declared length of 0 is left
 * for the network card to fill in. */
ALWAYS_INLINE void datagram_set_payload(Datagram *datagram, Bytes rest, size_t declared,
                                        bool has_length, size_t snapped)
{
    size_t size = has_length ? declared : rest.size + snapped;
    datagram->payload = bytes_head(rest, size);
    datagram->missing = size - datagram->payload.size;
}

ALWAYS_INLINE bool datagram_read_ipv4(Cursor cursor, size_t snapped, Datagram *datagram)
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
    datagram->hop_limit = header.data[8];
    datagram->protocol = header.data[9];
    socket_set_ipv4(&datagram->source, header.data + 12);
    socket_set_ipv4(&datagram->destination, header.data + 16);
    datagram_set_payload(datagram, cursor_rest(&cursor), total - header_size, total != 0, snapped);
    return true;
}

/* Stops before any extension headers. */
ALWAYS_INLINE bool datagram_read_ipv6(Cursor cursor, size_t snapped, Datagram *datagram)
{
    Bytes header = cursor_bytes(&cursor, IPV6_HEADER_BYTES);
    if (cursor.overrun)
        return false;
    *datagram = (Datagram){.protocol = header.data[6], .hop_limit = header.data[7]};
    memcpy(datagram->source.address, header.data + 8, 16);
    memcpy(datagram->destination.address, header.data + 24, 16);
    size_t size = load_u16be(header.data + 4);
    datagram_set_payload(datagram, cursor_rest(&cursor), size, size != 0, snapped);
    return true;
}

ALWAYS_INLINE bool segment_decode(const Datagram *datagram, Stamp stamp, Segment *segment)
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
    segment->hop_limit = datagram->hop_limit;
    segment->payload = bytes_skip(bytes, header_size);
    segment->missing = full_size - header_size - segment->payload.size;
    segment->stamp = stamp;
    return true;
}
