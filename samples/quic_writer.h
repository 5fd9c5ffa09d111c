/* Writes both ends of a QUIC connection. Its secrets are made up from a seed and its handshake has
 * no certificate, so it is good for an observer and for no real peer. */
#pragma once

#include "analyzer/encode/traffic.h"
#include "dissect/transport/quic/packet.h"
#include "dissect/transport/tls_cipher.h"

enum {
    QUIC_WRITER_STREAMS = 64,
    QUIC_WRITER_FULL_FRAMES = 1200, /* of one packet */
};

typedef struct {
    const TlsSuite *suite;
    uint8_t secret[TLS_LONGEST_SECRET], mask_key[TLS_LONGEST_KEY];
    uint8_t key[TLS_LONGEST_KEY], iv[12];
    bool phase;
} SealingKeys;

typedef struct {
    Bytes destination_id; /* may be changed once connected */
    SealingKeys keys[QUIC_TYPE_COUNT];
    uint64_t numbers[QUIC_TYPE_COUNT];
    uint64_t offsets[QUIC_WRITER_STREAMS];
    uint64_t acknowledged; /* how many of the other end's short packets */
} QuicWriterSide;

/* Set the members before `sides`, and zero the rest. */
typedef struct {
    Socket sockets[2]; /* by Direction */
    Bytes ids[2];      /* the one that each end chooses */
    void (*emit)(void *context, const UdpDatagram *udp);
    void *context;
    Nanos now;
    uint16_t suite;
    uint8_t seed;
    bool retries, hides_hello, refuses_early_data;
    const char *protocol; /* null for "h3" */
    Bytes early_frames;   /* for a 0-RTT packet */

    QuicWriterSide sides[2];
    Buffer keylog, datagram;
} QuicWriter;

void add_quic_integer(Buffer *out, uint64_t value);

void quic_writer_connect(QuicWriter *writer);

/* Seals frames as a short packet, which also acknowledges all that the other end has sent. It waits
 * in `datagram` until quic_writer_flush(). */
void quic_writer_seal(QuicWriter *writer, Direction from, Bytes frames);
void quic_writer_flush(QuicWriter *writer, Direction from);

/* These seal and flush, in as many packets as it takes. */
void quic_writer_frames(QuicWriter *writer, Direction from, Bytes frames);
void quic_writer_stream(QuicWriter *writer, Direction from, StreamId id, Bytes bytes, bool is_last);
void quic_writer_datagram(QuicWriter *writer, Direction from, Bytes bytes);
void quic_writer_close(QuicWriter *writer, Direction from);

void quic_writer_update_keys(QuicWriter *writer, Direction from);
void quic_writer_free(QuicWriter *writer);
