/* Reassembly of the streams of one QUIC connection, for HTTP/3.
 *
 * A hole may be the network's, which the sender will fill, or the capture's. It becomes a gap only
 * once the capture is known to have missed a packet and some time has passed, or at the end.
 */
#pragma once

#include "dissect/transport/http3.h"
#include "dissect/transport/quic/frame.h"

typedef struct QuicStreams QuicStreams;

QuicStreams *quic_streams_new(Inlet *inlet, Http3 *http3);

/* Takes a frame of a stream's data, or its reset. */
void quic_streams_add(QuicStreams *streams, Direction from, const QuicFrame *frame, Stamp stamp);

/* `missed` is by Direction: whether a packet was acknowledged that the capture lacks. */
void quic_streams_tick(QuicStreams *streams, const bool missed[2], Stamp now);
void quic_streams_close(QuicStreams *streams, const bool missed[2], Stamp now);
