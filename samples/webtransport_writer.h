/* Writes HTTP/3 and a WebTransport session as Hytopia uses one, on a QUIC connection. */
#pragma once

#include "samples/quic_writer.h"

enum {
    SESSION_STREAM = 0,
    GAME_STREAM = 4,
    CLIENT_CONTROL_STREAM = 2,
    SERVER_CONTROL_STREAM = 3,

    H3_DATA = 0,
    H3_HEADERS = 1,
    H3_SETTINGS = 4,
};

void add_h3_frame(Buffer *out, uint64_t type, Bytes payload);

/* A HEADERS frame that needs no table. `lines` holds "name value", with a newline after each. */
void add_h3_headers(Buffer *out, Bytes lines);

/* Opens both control streams, with settings that allow tables of 4,096 bytes. */
void h3_writer_start(QuicWriter *writer);

/* Asks for the session and accepts it, and opens the game's stream. */
void webtransport_writer_open(QuicWriter *writer, const char *target);

void webtransport_writer_reliable(QuicWriter *writer, Direction from, Bytes packet);
void webtransport_writer_datagram(QuicWriter *writer, Direction from, Bytes packet);
