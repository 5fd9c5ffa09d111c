/* Builds the TCP segments of one conversation, which a test may then rearrange. */
#pragma once

#include "analyzer/encode/traffic.h"
#include "tests/support/arena.h"

typedef struct z_stream_s Deflater;

typedef struct Talk {
    TcpWriter tcp;
    ARRAY(Segment) segments;
    Nanos now;
    Deflater *deflaters[2]; /* by Direction; with one, packets are compressed */
    bool no_takeover;
    /* Stands between talk_send() and TCP, as TLS does. */
    void (*wrap)(struct Talk *talk, Direction from, Bytes bytes);
    void *wrapper;
} Talk;

/* From 10.0.0.2:50000 to 10.0.0.1:8080. Nothing is sent yet. */
Talk *talk_new();

/* The same after the TCP handshake. */
Talk *talk_connected();

/* The same after the upgrade. `extensions` is a Sec-WebSocket-Extensions, or null. */
Talk *talk_upgraded(const char *path, const char *extensions);

/* Each send comes a millisecond after the last. */
void talk_send(Talk *talk, Direction from, Bytes bytes);
void talk_upgrade(Talk *talk, const char *path, const char *extensions);
void talk_packet(Talk *talk, Direction from, Bytes packet);
void talk_frame(Talk *talk, Direction from, uint8_t first_byte, Bytes payload);

/* An init and then random ticks, with input now and then. */
void talk_play(Talk *talk, size_t ticks);
void talk_close(Talk *talk);

/* A copy without `count` segments from `first` on. */
Talk *talk_without(const Talk *talk, size_t first, size_t count);

Direction talk_sender(const Talk *talk, const Segment *segment);
Bytes talk_pcap(const Talk *talk);

/* A WebSocket frame, masked if it is the client's. */
Bytes make_frame(Direction from, uint8_t first_byte, Bytes payload);

/* A segment as a raw IP frame. */
Bytes make_datagram(const Segment *segment);
