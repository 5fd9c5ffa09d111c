/* Writers of WebSocket, TCP, UDP and pcap, for baselines, samples and recordings of a URL. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/capture/link.h"

/* One final frame. `mask` is four bytes, or null. */
void encode_websocket_frame(Buffer *out, uint8_t opcode, Bytes payload, const uint8_t *mask);

/* `key` is a Sec-WebSocket-Key, and `headers` are whole lines, or "". */
void encode_upgrade_request(Buffer *out, Bytes host, Bytes target, const char *key,
                            const char *headers);
void encode_upgrade_response(Buffer *out, Bytes key, const char *headers);

void encode_pcap_header(Buffer *out, uint32_t link_type);
void encode_pcap_record(Buffer *out, const Frame *frame);

/* A raw IP frame, with right checksums. The payload must be under 65,000 bytes. */
void encode_segment(Buffer *out, const Segment *segment);
void encode_udp(Buffer *out, const UdpDatagram *udp);

/* Writes both sides of a TCP connection as segments. Set the first four members. */
typedef struct {
    Socket sockets[2]; /* by Direction */
    size_t segment_size;
    void (*emit)(void *context, const Segment *segment);
    void *context;
    uint32_t next[2];
} TcpWriter;

void tcp_writer_connect(TcpWriter *writer, Nanos time);
void tcp_writer_send(TcpWriter *writer, Direction from, Bytes bytes, Nanos time);
void tcp_writer_acknowledge(TcpWriter *writer, Direction from, Nanos time);
void tcp_writer_close(TcpWriter *writer, Direction first, Nanos time);

/* An `emit` that adds to the Buffer `pcap`, which starts with a header for LINK_RAW. */
void emit_pcap_record(void *pcap, const Segment *segment);
void emit_udp_pcap_record(void *pcap, const UdpDatagram *udp);
