#include "analyzer/encode/traffic.h"

#include "dissect/capture/ip_headers.h"
#include "dissect/transport/handshake.h"
#include "dissect/transport/websocket_frame.h"

enum {
    HOP_LIMIT = 64,
    SNAP_LENGTH = 262144,
};

void encode_websocket_frame(Buffer *out, uint8_t opcode, Bytes payload, const uint8_t *mask)
{
    size_t length = payload.size, length_size = 0;
    if (payload.size > UINT16_MAX) {
        length = FRAME_LENGTH_64;
        length_size = 8;
    } else if (payload.size >= FRAME_LENGTH_16) {
        length = FRAME_LENGTH_16;
        length_size = 2;
    }
    buffer_add_byte(out, FRAME_FINAL | opcode);
    buffer_add_byte(out, (uint8_t)(length | (mask ? FRAME_MASKED : 0U)));
    buffer_add_be(out, payload.size, length_size);
    if (mask)
        buffer_add(out, bytes_of(mask, 4));
    buffer_add(out, payload);
    if (mask)
        frame_apply_mask(out->data + out->size - payload.size, payload.size, mask, 0);
}

void encode_upgrade_request(Buffer *out, Bytes host, Bytes target, const char *key,
                            const char *headers)
{
    buffer_printf(out,
                  "GET %.*s HTTP/1.1\r\nHost: %.*s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                  "Sec-WebSocket-Key: %s\r\nSec-WebSocket-Version: 13\r\n%s\r\n",
                  PRINT_BYTES(target), PRINT_BYTES(host), key, headers);
}

void encode_upgrade_response(Buffer *out, Bytes key, const char *headers)
{
    buffer_printf(
        out,
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Accept: %s\r\n%s\r\n",
        handshake_accept(key).text, headers);
}

void encode_pcap_header(Buffer *out, uint32_t link_type)
{
    buffer_add(out, LITERAL("\xd4\xc3\xb2\xa1\2\0\4\0\0\0\0\0\0\0\0\0"));
    buffer_add_le(out, SNAP_LENGTH, 4);
    buffer_add_le(out, link_type, 4);
}

void encode_pcap_record(Buffer *out, const Frame *frame)
{
    buffer_add_le(out, (uint64_t)(frame->stamp.time / SECOND), 4);
    buffer_add_le(out, (uint64_t)(frame->stamp.time % SECOND / 1000), 4);
    buffer_add_le(out, frame->bytes.size, 4);
    buffer_add_le(out, frame->full_size, 4);
    buffer_add(out, frame->bytes);
}

static uint64_t sum_words(Bytes bytes, uint64_t sum)
{
    for (size_t i = 0; i + 1 < bytes.size; i += 2)
        sum += load_u16be(bytes.data + i);
    return bytes.size % 2 ? sum + ((uint64_t)bytes.data[bytes.size - 1] << 8) : sum;
}

static void store_checksum(uint8_t *at, uint64_t sum)
{
    while (sum > UINT16_MAX)
        sum = (sum & UINT16_MAX) + (sum >> 16);
    at[0] = (uint8_t)(~sum >> 8);
    at[1] = (uint8_t)~sum;
}

/* Returns the sum of what the checksums of TCP and UDP cover of it. */
static uint64_t add_ip_header(Buffer *out, const Socket *source, const Socket *destination,
                              uint8_t protocol, size_t payload_size)
{
    size_t start = out->size;
    bool ipv4 = socket_is_ipv4(source);
    if (ipv4) {
        buffer_add_be(out, 0x45000000U | (IPV4_HEADER_BYTES + payload_size), 4);
        buffer_add(out, bytes_of((uint8_t[]){0, 0, 0x40, 0, HOP_LIMIT, protocol, 0, 0}, 8));
    } else {
        buffer_add_be(out, 0x60000000U, 4);
        buffer_add_be(out, payload_size << 16 | (uint32_t)protocol << 8 | HOP_LIMIT, 4);
    }
    size_t addresses = out->size, skipped = ipv4 ? 12 : 0;
    buffer_add(out, bytes_skip(bytes_of(source->address, 16), skipped));
    buffer_add(out, bytes_skip(bytes_of(destination->address, 16), skipped));
    if (ipv4)
        store_checksum(out->data + start + 10, sum_words(bytes_skip(buffer_bytes(out), start), 0));
    return sum_words(bytes_skip(buffer_bytes(out), addresses), protocol + payload_size);
}

void encode_segment(Buffer *out, const Segment *segment)
{
    size_t size = TCP_HEADER_BYTES + segment->payload.size;
    uint64_t sum = add_ip_header(out, &segment->source, &segment->destination, IP_TCP, size);
    size_t start = out->size;
    buffer_add_be(out, segment->source.port, 2);
    buffer_add_be(out, segment->destination.port, 2);
    buffer_add_be(out, segment->sequence, 4);
    buffer_add_be(out, segment->acknowledged, 4);
    buffer_add(out, bytes_of((uint8_t[]){TCP_HEADER_BYTES / 4 << 4, segment->flags, 0xff, 0xff, 0,
                                         0, 0, 0},
                             8));
    buffer_add(out, segment->payload);
    store_checksum(out->data + start + 16, sum_words(bytes_skip(buffer_bytes(out), start), sum));
}

void encode_udp(Buffer *out, const UdpDatagram *udp)
{
    size_t size = UDP_HEADER_BYTES + udp->payload.size;
    uint64_t sum = add_ip_header(out, &udp->source, &udp->destination, IP_UDP, size);
    size_t start = out->size;
    buffer_add_be(out, udp->source.port, 2);
    buffer_add_be(out, udp->destination.port, 2);
    buffer_add_be(out, size << 16, 4);
    buffer_add(out, udp->payload);
    store_checksum(out->data + start + 6, sum_words(bytes_skip(buffer_bytes(out), start), sum));
}

/* Frees the frame. */
static void add_raw_record(Buffer *pcap, Buffer *frame, Stamp stamp)
{
    encode_pcap_record(pcap, &(Frame){stamp, LINK_RAW, buffer_bytes(frame), (uint32_t)frame->size});
    buffer_free(frame);
}

void emit_pcap_record(void *pcap, const Segment *segment)
{
    Buffer frame = {};
    encode_segment(&frame, segment);
    add_raw_record(pcap, &frame, segment->stamp);
}

void emit_udp_pcap_record(void *pcap, const UdpDatagram *udp)
{
    Buffer frame = {};
    encode_udp(&frame, udp);
    add_raw_record(pcap, &frame, udp->stamp);
}

static void send_segment(TcpWriter *writer, Direction from, uint8_t flags, Bytes payload,
                         Nanos time)
{
    Segment segment = {.source = writer->sockets[from],
                       .destination = writer->sockets[opposite(from)],
                       .sequence = writer->next[from],
                       .acknowledged = flags & TCP_ACK ? writer->next[opposite(from)] : 0,
                       .flags = flags,
                       .payload = payload,
                       .stamp = {.time = time}};
    writer->next[from] += (uint32_t)payload.size + ((flags & (TCP_SYN | TCP_FIN)) != 0);
    writer->emit(writer->context, &segment);
}

void tcp_writer_connect(TcpWriter *writer, Nanos time)
{
    send_segment(writer, FROM_CLIENT, TCP_SYN, NO_BYTES, time);
    send_segment(writer, FROM_SERVER, TCP_SYN | TCP_ACK, NO_BYTES, time);
    send_segment(writer, FROM_CLIENT, TCP_ACK, NO_BYTES, time);
}

void tcp_writer_send(TcpWriter *writer, Direction from, Bytes bytes, Nanos time)
{
    for (; bytes.size; bytes = bytes_skip(bytes, writer->segment_size))
        send_segment(writer, from, bytes.size > writer->segment_size ? TCP_ACK : TCP_ACK | TCP_PSH,
                     bytes_head(bytes, writer->segment_size), time);
}

void tcp_writer_acknowledge(TcpWriter *writer, Direction from, Nanos time)
{
    send_segment(writer, from, TCP_ACK, NO_BYTES, time);
}

void tcp_writer_close(TcpWriter *writer, Direction first, Nanos time)
{
    send_segment(writer, first, TCP_FIN | TCP_ACK, NO_BYTES, time);
    send_segment(writer, opposite(first), TCP_FIN | TCP_ACK, NO_BYTES, time);
    send_segment(writer, first, TCP_ACK, NO_BYTES, time);
}
