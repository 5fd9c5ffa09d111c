/* One QUIC connection (RFC 9000), from its datagrams to HTTP/3. */
#pragma once

#include "dissect/session/inlet.h"

typedef struct Quic Quic;

/* Packets from this direction may carry this id as their destination from now on. */
typedef void IdLearner(void *context, Direction from, Bytes id);

/* Takes over the session. */
Quic *quic_new(Inlet *inlet, IdLearner *learn_id, void *context);

typedef struct {
    Direction from;
    Bytes bytes;
    size_t missing; /* cut off by the snap length */
    size_t id_size; /* if it starts with a short header */
    Stamp stamp;
} QuicDatagram;

void quic_add(Quic *quic, QuicDatagram datagram);
void quic_tick(Quic *quic, Stamp now);

/* Whether the server has begun its handshake, and whether either end has closed. */
bool quic_is_answered(const Quic *quic);
bool quic_is_over(const Quic *quic);

void quic_close(Quic *quic, Stamp now);
