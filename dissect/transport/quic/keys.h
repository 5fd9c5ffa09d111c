/* The protection of QUIC's packets and headers (RFC 9001), through OpenSSL. */
#pragma once

#include "dissect/transport/quic/packet.h"
#include "dissect/transport/tls_cipher.h"

/* Those of one direction and one type of packet. They follow key updates by themselves. */
typedef struct QuicKeys QuicKeys;

/* These two return null if OpenSSL cannot make the keys. `id` is the destination of the client's
 * first Initial packet, or of its first after a Retry. */
QuicKeys *quic_keys_new(const TlsSuite *suite, Bytes secret);
QuicKeys *quic_initial_keys(Bytes id, Direction from);

void quic_keys_free(QuicKeys *keys);

/* Decrypts the packet's frames into `frames`, and returns whether it is authentic. `*number` is
 * the one that is expected next, and becomes the packet's. `keys` may be null. */
bool quic_keys_open(QuicKeys *keys, const QuicPacket *packet, uint64_t *number, Buffer *frames);
