#include "dissect/transport/quic/frame.h"

#include "dissect/transport/quic/packet.h"

enum {
    TYPE_PADDING = 0x00,
    TYPE_PING = 0x01,
    TYPE_ACK = 0x02,
    TYPE_ACK_WITH_ECN = 0x03,
    TYPE_RESET_STREAM = 0x04,
    TYPE_STOP_SENDING = 0x05,
    TYPE_CRYPTO = 0x06,
    TYPE_NEW_TOKEN = 0x07,
    TYPE_STREAM = 0x08, /* to 0x0f, with the three flags below */
    TYPE_MAX_DATA = 0x10,
    TYPE_MAX_STREAM_DATA = 0x11,
    TYPE_MAX_STREAMS = 0x12,
    TYPE_MAX_ONE_WAY_STREAMS = 0x13,
    TYPE_DATA_BLOCKED = 0x14,
    TYPE_STREAM_DATA_BLOCKED = 0x15,
    TYPE_STREAMS_BLOCKED = 0x16,
    TYPE_ONE_WAY_STREAMS_BLOCKED = 0x17,
    TYPE_NEW_CONNECTION_ID = 0x18,
    TYPE_RETIRE_CONNECTION_ID = 0x19,
    TYPE_PATH_CHALLENGE = 0x1a,
    TYPE_PATH_RESPONSE = 0x1b,
    TYPE_CLOSE = 0x1c,
    TYPE_APPLICATION_CLOSE = 0x1d,
    TYPE_HANDSHAKE_DONE = 0x1e,
    TYPE_DATAGRAM = 0x30,
    TYPE_DATAGRAM_WITH_LENGTH = 0x31,
    /* Drafts that libraries have shipped. */
    TYPE_IMMEDIATE_ACK = 0x1f,
    TYPE_RESET_STREAM_AT = 0x24,
    TYPE_ACK_FREQUENCY = 0xaf,

    STREAM_IS_LAST = 0x01,
    STREAM_HAS_LENGTH = 0x02,
    STREAM_HAS_OFFSET = 0x04,
    STREAM_FLAGS = 0x07,

    PATH_DATA_BYTES = 8,
    RESET_TOKEN_BYTES = 16,

    H3_NO_ERROR = 0x100,
    H3_REQUEST_CANCELLED = 0x10c,
};

static void skip_integers(Cursor *cursor, uint64_t count)
{
    for (; count > 0 && !cursor->overrun; count--)
        (void)cursor_quic_integer(cursor);
}

static Bytes read_counted(Cursor *cursor)
{
    return cursor_bytes(cursor, (size_t)cursor_quic_integer(cursor));
}

static bool read_is_fault(Cursor *cursor)
{
    uint64_t code = cursor_quic_integer(cursor);
    return code != 0 && code != H3_NO_ERROR && code != H3_REQUEST_CANCELLED;
}

static void read_stream(Cursor *cursor, uint64_t type, QuicFrame *frame)
{
    frame->kind = QUIC_FRAME_STREAM;
    frame->stream = cursor_quic_integer(cursor);
    frame->offset = type & STREAM_HAS_OFFSET ? cursor_quic_integer(cursor) : 0;
    frame->bytes =
        type & STREAM_HAS_LENGTH ? read_counted(cursor) : cursor_bytes(cursor, cursor->left);
    frame->is_last = type & STREAM_IS_LAST;
}

static void read_ack(Cursor *cursor, uint64_t type, QuicFrame *frame)
{
    frame->kind = QUIC_FRAME_ACK;
    frame->bytes = cursor_rest(cursor);
    skip_integers(cursor, 2);
    skip_integers(cursor, 1 + 2 * cursor_quic_integer(cursor));
    skip_integers(cursor, type == TYPE_ACK_WITH_ECN ? 3 : 0);
}

static void read_reset(Cursor *cursor, uint64_t type, QuicFrame *frame)
{
    frame->kind = QUIC_FRAME_RESET;
    frame->stream = cursor_quic_integer(cursor);
    frame->is_fault = read_is_fault(cursor);
    frame->offset = cursor_quic_integer(cursor);
    skip_integers(cursor, type == TYPE_RESET_STREAM_AT ? 1 : 0);
}

static void read_close(Cursor *cursor, uint64_t type, QuicFrame *frame)
{
    frame->kind = QUIC_FRAME_CLOSE;
    frame->is_fault = read_is_fault(cursor);
    skip_integers(cursor, type == TYPE_CLOSE ? 1 : 0);
    (void)read_counted(cursor);
}

static bool read_new_id(Cursor *cursor, QuicFrame *frame)
{
    frame->kind = QUIC_FRAME_NEW_ID;
    skip_integers(cursor, 2);
    frame->bytes = cursor_bytes(cursor, cursor_u8(cursor));
    cursor_skip(cursor, RESET_TOKEN_BYTES);
    return frame->bytes.size <= QUIC_LONGEST_ID;
}

static bool skip_frame(Cursor *cursor, uint64_t type)
{
    switch (type) {
    case TYPE_PADDING:
        while (cursor->left && *cursor->at == 0)
            cursor_skip(cursor, 1);
        return true;
    case TYPE_PING:
    case TYPE_HANDSHAKE_DONE:
    case TYPE_IMMEDIATE_ACK:
        return true;
    case TYPE_MAX_DATA:
    case TYPE_MAX_STREAMS:
    case TYPE_MAX_ONE_WAY_STREAMS:
    case TYPE_DATA_BLOCKED:
    case TYPE_STREAMS_BLOCKED:
    case TYPE_ONE_WAY_STREAMS_BLOCKED:
    case TYPE_RETIRE_CONNECTION_ID:
        skip_integers(cursor, 1);
        return true;
    case TYPE_STOP_SENDING:
    case TYPE_MAX_STREAM_DATA:
    case TYPE_STREAM_DATA_BLOCKED:
        skip_integers(cursor, 2);
        return true;
    case TYPE_ACK_FREQUENCY:
        skip_integers(cursor, 4);
        return true;
    case TYPE_NEW_TOKEN:
        (void)read_counted(cursor);
        return true;
    case TYPE_PATH_CHALLENGE:
    case TYPE_PATH_RESPONSE:
        cursor_skip(cursor, PATH_DATA_BYTES);
        return true;
    default:
        return false;
    }
}

bool quic_frame_read(Cursor *cursor, QuicFrame *frame)
{
    uint64_t type = cursor_quic_integer(cursor);
    bool is_known = true;
    *frame = (QuicFrame){.bytes = NO_BYTES};
    if ((type & ~(uint64_t)STREAM_FLAGS) == TYPE_STREAM) {
        read_stream(cursor, type, frame);
    } else if (type == TYPE_DATAGRAM || type == TYPE_DATAGRAM_WITH_LENGTH) {
        frame->kind = QUIC_FRAME_DATAGRAM;
        frame->bytes =
            type == TYPE_DATAGRAM ? cursor_bytes(cursor, cursor->left) : read_counted(cursor);
    } else if (type == TYPE_ACK || type == TYPE_ACK_WITH_ECN) {
        read_ack(cursor, type, frame);
    } else if (type == TYPE_CRYPTO) {
        frame->kind = QUIC_FRAME_CRYPTO;
        frame->offset = cursor_quic_integer(cursor);
        frame->bytes = read_counted(cursor);
    } else if (type == TYPE_RESET_STREAM || type == TYPE_RESET_STREAM_AT) {
        read_reset(cursor, type, frame);
    } else if (type == TYPE_CLOSE || type == TYPE_APPLICATION_CLOSE) {
        read_close(cursor, type, frame);
    } else if (type == TYPE_NEW_CONNECTION_ID) {
        is_known = read_new_id(cursor, frame);
    } else {
        is_known = skip_frame(cursor, type);
    }
    return is_known && !cursor->overrun;
}

void quic_ack_visit(const QuicFrame *frame, RangeVisitor *visit, void *context)
{
    assert(frame->kind == QUIC_FRAME_ACK);
    Cursor cursor = cursor_of(frame->bytes);
    uint64_t end = cursor_quic_integer(&cursor) + 1;
    skip_integers(&cursor, 1);
    for (uint64_t further = cursor_quic_integer(&cursor);; further--) {
        uint64_t count = cursor_quic_integer(&cursor) + 1;
        if (count > end)
            return;
        visit(context, (Range){end - count, end});
        uint64_t step = count + cursor_quic_integer(&cursor) + 1;
        if (further == 0 || step > end)
            return;
        end -= step;
    }
}
