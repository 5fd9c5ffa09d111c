/* The keys of one QUIC connection as its handshake and the key log yield them, and the numbers of
 * the packets that they have opened. */
#pragma once

#include "dissect/transport/quic/frame.h"
#include "dissect/transport/quic/keys.h"
#include "dissect/transport/reassembly.h"
#include "dissect/transport/tls_handshake.h"

/* The first message of a stream of CRYPTO frames, which is the only one that matters. */
typedef struct {
    Reassembly held;
    uint64_t next;
    bool is_read;
} CryptoStream;

typedef struct {
    QuicKeys *keys[QUIC_TYPE_COUNT];
    QuicKeys *keys_before_retry;
    Ranges numbers[QUIC_TYPE_COUNT]; /* early packets are numbered with the short ones */
    CryptoStream hello;
    size_t segment_size; /* of a datagram that held several short packets */
    unsigned fruitless_splits;
} OpenerSide;

typedef enum {
    EARLY_DATA_UNDECIDED,
    EARLY_DATA_ACCEPTED,
    EARLY_DATA_REFUSED,
} EarlyData;

/* Set `handshake.session`, and zero the rest. */
typedef struct {
    TlsHandshake handshake;
    OpenerSide sides[2]; /* by Direction */
    CryptoStream extensions;
    Buffer extensions_message;
    EarlyData early_data;
    Buffer frames; /* of the packet that was opened last */
} QuicOpener;

typedef enum {
    OPENED,
    OPENED_AGAIN, /* it is a duplicate */
    NOT_AUTHENTIC,
    NO_KEYS,
} Opening;

/* Whether it is a client's Initial packet that opens under its own destination id. */
bool quic_starts_connection(const QuicPacket *packet);

/* Decrypts a packet into `opener->frames`. A short packet is shortened if others follow it in its
 * datagram, as they do when the sender leaves the cutting to its network card. */
Opening quic_open(QuicOpener *opener, Direction from, QuicPacket *packet);

/* Takes a CRYPTO frame. Returns whether further packets may now have keys. */
bool quic_opener_add_crypto(QuicOpener *opener, Direction from, QuicType type,
                            const QuicFrame *frame);

void quic_opener_free(QuicOpener *opener);
