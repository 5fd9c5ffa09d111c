/* A WebTransport session: its datagrams, and the packets on its streams.
 *
 * A stream has no packets of its own. One that starts with a zero byte is taken to have a
 * big-endian u32 length before each, as Hytopia's has. Any other is one packet, if it ends.
 */
#pragma once

#include "dissect/session/inlet.h"

typedef struct WebTransport WebTransport;

WebTransport *webtransport_new(Inlet *carrier, Inlet *inlet);

/* The server has accepted it. Any packet implies that. */
void webtransport_begin(WebTransport *webtransport, Stamp stamp);

/* These take bytes that the carrier has received, and credit them to it. */
void webtransport_datagram(WebTransport *webtransport, Direction from, Bytes bytes, Stamp stamp);
void webtransport_capsules(WebTransport *webtransport, Direction from, Bytes bytes, Stamp stamp);

/* After its streams are closed, and before its session is. */
void webtransport_free(WebTransport *webtransport);

typedef enum {
    FRAMING_UNKNOWN,
    FRAMING_LENGTHS,
    FRAMING_WHOLE,
    FRAMING_LOST, /* until a piece starts with a likely length */
    FRAMING_UNREADABLE,
} StreamFraming;

/* One direction of a stream. Set the first three, and zero the rest. */
typedef struct {
    WebTransport *webtransport;
    StreamId id;
    Direction from;
    StreamFraming framing;
    bool guessed;
    uint64_t to_skip; /* of a packet that is lost */
    Buffer carry;
    Stamp now;
} PacketStream;

void packet_stream_feed(PacketStream *stream, Bytes bytes, Stamp stamp);
void packet_stream_skip(PacketStream *stream, uint64_t size, Stamp stamp);

/* `finished` is whether the sender marked this as its end. It frees what the stream holds. */
void packet_stream_close(PacketStream *stream, bool finished, Stamp stamp);
