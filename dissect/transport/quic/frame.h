/* The frames in a QUIC packet (RFC 9000, section 19, and RFC 9221). */
#pragma once

#include "dissect/base/cursor.h"
#include "dissect/base/ranges.h"

typedef enum {
    QUIC_FRAME_OTHER, /* it says nothing that an observer needs */
    QUIC_FRAME_ACK,
    QUIC_FRAME_CRYPTO,
    QUIC_FRAME_STREAM,
    QUIC_FRAME_RESET,
    QUIC_FRAME_NEW_ID,
    QUIC_FRAME_CLOSE,
    QUIC_FRAME_DATAGRAM,
} QuicFrameKind;

typedef struct {
    QuicFrameKind kind;
    uint64_t stream;
    uint64_t offset; /* of `bytes`; of a reset, the stream's final size */
    Bytes bytes;     /* the data, the new id, or what quic_ack_visit() reads */
    bool is_last;    /* of its stream */
    bool is_fault;   /* a close or a reset whose code tells of one */
} QuicFrame;

/* False for one that is cut short or of an unknown type, after which none can be found. */
bool quic_frame_read(Cursor *cursor, QuicFrame *frame);

/* Visits the packet numbers that an ACK frame lists. */
typedef void RangeVisitor(void *context, Range range);
void quic_ack_visit(const QuicFrame *frame, RangeVisitor *visit, void *context);
