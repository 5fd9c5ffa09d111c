/* What can be read of a QUIC packet before it is decrypted (RFC 9000, section 17). */
#pragma once

#include "dissect/base/bytes.h"

enum {
    QUIC_LONGEST_ID = 20,
};

/* The first four have their values on the wire. */
typedef enum {
    QUIC_INITIAL,
    QUIC_EARLY,
    QUIC_HANDSHAKE,
    QUIC_RETRY,
    QUIC_SHORT,
    QUIC_TYPE_COUNT,
} QuicType;

typedef struct {
    QuicType type;
    Bytes bytes; /* all of it; a short one runs to the end of its datagram */
    Bytes destination_id, source_id;
    size_t number_offset;
} QuicPacket;

static inline bool quic_has_long_header(Bytes datagram)
{
    return datagram.size && datagram.data[0] >= 0x80;
}

/* Reads the first packet of a datagram. A short header does not say how long its id is, so the
 * caller must. False unless it is of version 1. */
bool quic_packet_read(Bytes datagram, size_t short_id_size, QuicPacket *packet);

/* Whether it starts a handshake, or lists versions, in a QUIC that is not version 1. */
bool quic_is_other_handshake(Bytes datagram);
