/* Builds the datagrams of one QUIC conversation, which a test may then rearrange. */
#pragma once

#include "samples/webtransport_writer.h"
#include "tests/support/trace.h"

typedef struct {
    QuicWriter writer;
    ARRAY(UdpDatagram) datagrams;
} QuicTalk;

/* Between the sockets of talk_new(). Nothing is sent yet, so the writer's options may be set. */
QuicTalk *quic_talk_new();

/* The handshake, HTTP/3, and a WebTransport session to /global. */
void quic_talk_open(QuicTalk *talk);

/* A Sprite v1 init on the stream, and then ticks and input in turn there and in datagrams. */
void quic_talk_play(QuicTalk *talk, size_t ticks);

/* A copy without `count` datagrams from `first` on. */
QuicTalk *quic_talk_without(const QuicTalk *talk, size_t first, size_t count);

void trace_add_datagram(Trace *trace, const UdpDatagram *udp);

/* With its key log. */
Trace *trace_of_quic(const QuicTalk *talk);
