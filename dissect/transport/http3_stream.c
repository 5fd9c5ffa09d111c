#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/transport/http3_state.h"

enum {
    ONE_WAY_CONTROL = 0x00,
    ONE_WAY_PUSH = 0x01,
    ONE_WAY_ENCODER = 0x02,
    ONE_WAY_DECODER = 0x03,
    ONE_WAY_WEBTRANSPORT = 0x54,

    TYPE_DATA = 0x00,
    TYPE_HEADERS = 0x01,
    TYPE_SETTINGS = 0x04,
    TYPE_WEBTRANSPORT = 0x41, /* in place of a first frame */

    LONGEST_HEADER = 16,
};

typedef enum {
    USE_UNKNOWN, /* its first bytes will tell */
    USE_CONTROL,
    USE_ENCODER,
    USE_NOTHING, /* its bytes mean nothing to an observer */
    USE_EXCHANGE,
    USE_WEBTRANSPORT,
    USE_UNREADABLE,
} StreamUse;

typedef struct {
    uint8_t header[LONGEST_HEADER]; /* of the stream or a frame, while it spans pieces */
    size_t header_size;
    bool in_frame;
    uint64_t type, left;
    Buffer payload;
    bool has_block; /* `payload` holds headers that wait for their table */
    bool is_lost;
    PacketStream packets;
} Http3Side;

struct Http3Stream {
    Http3 *http3;
    StreamId id;
    StreamUse use;
    Http3Side sides[2]; /* by Direction */
    Exchange *exchange;
    bool is_settled;  /* its request has been read or lost */
    bool has_session; /* so the connection owns its exchange */
    StreamId session; /* the one that it belongs to */
};

Http3Stream *http3_stream_open(Http3 *http3, StreamId id)
{
    Http3Stream *stream = NEW(Http3Stream);
    stream->http3 = http3;
    stream->id = id;
    return stream;
}

static void settle(Http3Stream *stream, Stamp stamp)
{
    if (!stream->is_settled)
        stream->has_session =
            http3_settle_request(stream->http3, stream->id, stream->exchange, stamp);
    stream->is_settled = true;
}

static void note_websocket(const Http3Stream *stream)
{
    if (exchange_inlet(stream->exchange) && !exchange_webtransport(stream->exchange))
        http3_add_tunnel(stream->http3, stream->id, stream->exchange);
}

static void try_block(Http3Stream *stream, Direction from, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    Inlet *inlet = stream->http3->inlet;
    QpackResult result = qpack_read(&stream->http3->tables[from], buffer_bytes(&side->payload),
                                    stream->exchange, from);
    side->has_block = result == QPACK_BLOCKED;
    if (side->has_block)
        return;
    if (result == QPACK_PART)
        session_miss(inlet_session(inlet), CAUSE_UNFOLLOWED);
    exchange_end_headers(stream->exchange, from, result == QPACK_WHOLE, stamp);
    note_websocket(stream);
    settle(stream, stamp);
    buffer_free(&side->payload);
}

/* Nothing more of this direction can be read. */
static void lose_side(Http3Stream *stream, Direction from, Stamp stamp)
{
    Http3 *http3 = stream->http3;
    Http3Side *side = &stream->sides[from];
    side->is_lost = true;
    side->has_block = false;
    session_miss(inlet_session(http3->inlet), CAUSE_UNFOLLOWED);
    if (stream->use == USE_ENCODER)
        qpack_lose(&http3->tables[from]);
    if (stream->use == USE_CONTROL && qpack_awaits_capacity(&http3->tables[opposite(from)]))
        qpack_lose(&http3->tables[opposite(from)]);
    if (stream->use == USE_UNKNOWN || stream->use == USE_WEBTRANSPORT)
        stream->use = USE_UNREADABLE;
    if (stream->exchange) {
        exchange_skip(stream->exchange, from, SIZE_UNKNOWN, stamp);
        note_websocket(stream);
    }
    http3->has_news = true;
    settle(stream, stamp);
}

static bool find_session(Http3Stream *stream, Direction from, Stamp stamp)
{
    if (stream->sides[from].packets.webtransport)
        return true;
    WebTransport *webtransport = http3_webtransport(stream->http3, stream->session);
    if (!webtransport && http3_awaits_request(stream->http3, stream->session))
        return false;
    if (!webtransport)
        lose_side(stream, from, stamp);
    for (Direction each = FROM_SERVER; each <= FROM_CLIENT; each++)
        stream->sides[each].packets = (PacketStream){webtransport, stream->id, each};
    return true;
}

bool http3_stream_is_ready(Http3Stream *stream, Direction from, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    if (side->is_lost)
        return true;
    switch (stream->use) {
    case USE_WEBTRANSPORT:
        return find_session(stream, from, stamp);
    case USE_UNKNOWN:
        return from == quic_stream_opener(stream->id);
    case USE_ENCODER:
        return !qpack_awaits_capacity(&stream->http3->tables[from]);
    case USE_EXCHANGE:
        if (side->has_block)
            try_block(stream, from, stamp);
        return !side->has_block && (from == FROM_CLIENT || stream->is_settled);
    default:
        return true;
    }
}

void http3_stream_stop_waiting(Http3Stream *stream, Direction from, Stamp stamp)
{
    if (!http3_stream_is_ready(stream, from, stamp))
        lose_side(stream, from, stamp);
}

static void begin_exchange(Http3Stream *stream)
{
    stream->use = USE_EXCHANGE;
    stream->exchange = exchange_new(stream->http3->inlet, TRANSPORT_WEBSOCKET_H3);
}

static void begin_one_way(Http3Stream *stream, uint64_t type, uint64_t argument)
{
    bool is_reserved = type >= 0x21 && (type - 0x21) % 0x1f == 0; /* to be ignored */
    stream->is_settled = true;
    if (type == ONE_WAY_CONTROL) {
        stream->use = USE_CONTROL;
    } else if (type == ONE_WAY_ENCODER) {
        stream->use = USE_ENCODER;
    } else if (type == ONE_WAY_DECODER || is_reserved) {
        stream->use = USE_NOTHING;
    } else if (type == ONE_WAY_PUSH) {
        begin_exchange(stream);
        exchange_presume_request(stream->exchange);
    } else if (type == ONE_WAY_WEBTRANSPORT) {
        stream->use = USE_WEBTRANSPORT;
        stream->session = argument;
    } else {
        stream->use = USE_UNREADABLE;
    }
}

static bool keeps_payload(const Http3Stream *stream, uint64_t type)
{
    return type == (stream->use == USE_CONTROL ? TYPE_SETTINGS : TYPE_HEADERS);
}

static void finish_frame(Http3Stream *stream, Direction from, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    side->in_frame = false;
    if (!keeps_payload(stream, side->type))
        return;
    if (stream->use == USE_EXCHANGE) {
        try_block(stream, from, stamp);
        return;
    }
    http3_read_settings(stream->http3, from, buffer_bytes(&side->payload));
    buffer_free(&side->payload);
}

static void begin_frame(Http3Stream *stream, Direction from, uint64_t type, uint64_t length,
                        Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    if (stream->use == USE_UNKNOWN && type == TYPE_WEBTRANSPORT) {
        stream->use = USE_WEBTRANSPORT;
        stream->session = length;
        settle(stream, stamp);
        return;
    }
    if (stream->use == USE_UNKNOWN && from == FROM_CLIENT)
        begin_exchange(stream);
    side->in_frame = true;
    side->type = type;
    side->left = length;
    if (stream->use == USE_UNKNOWN ||
        (keeps_payload(stream, type) && length > LIMIT_HEADER_BLOCK_BYTES))
        lose_side(stream, from, stamp);
    else if (length == 0)
        finish_frame(stream, from, stamp);
}

/* Reads the one or two integers that start a stream or a frame. Returns how many bytes it took. */
static size_t read_header(Http3Stream *stream, Direction from, Bytes bytes, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    size_t held = side->header_size;
    Bytes more = bytes_head(bytes, sizeof side->header - held);
    memcpy(side->header + held, more.data, more.size);
    side->header_size += more.size;
    Cursor cursor = cursor_of(bytes_of(side->header, side->header_size));
    bool starts_one_way = stream->use == USE_UNKNOWN && quic_stream_is_one_way(stream->id);
    uint64_t type = cursor_quic_integer(&cursor), argument = 0;
    if (!starts_one_way || type == ONE_WAY_PUSH || type == ONE_WAY_WEBTRANSPORT)
        argument = cursor_quic_integer(&cursor);
    if (cursor.overrun)
        return more.size;
    size_t size = side->header_size - cursor.left;
    side->header_size = 0;
    if (starts_one_way)
        begin_one_way(stream, type, argument);
    else
        begin_frame(stream, from, type, argument, stamp);
    return size - held;
}

static size_t read_payload(Http3Stream *stream, Direction from, Bytes bytes, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    Bytes piece = bytes_head(bytes, (size_t)LESSER(side->left, bytes.size));
    if (stream->use == USE_EXCHANGE && side->type == TYPE_DATA)
        exchange_data(stream->exchange, from, piece, stamp);
    else
        inlet_credit(stream->http3->inlet, piece.size);
    if (keeps_payload(stream, side->type))
        buffer_add(&side->payload, piece);
    side->left -= piece.size;
    if (side->left == 0)
        finish_frame(stream, from, stamp);
    return piece.size;
}

static size_t read_some(Http3Stream *stream, Direction from, Bytes bytes, Stamp stamp)
{
    Http3 *http3 = stream->http3;
    Http3Side *side = &stream->sides[from];
    size_t used = bytes.size;
    if (side->is_lost || stream->use == USE_UNREADABLE) {
        session_explain(inlet_session(http3->inlet), CAUSE_UNFOLLOWED);
        return used;
    }
    if (stream->use == USE_WEBTRANSPORT) {
        packet_stream_feed(&side->packets, bytes, stamp);
        return used;
    }
    if (side->in_frame)
        return read_payload(stream, from, bytes, stamp);
    if (stream->use == USE_ENCODER) {
        qpack_add_instructions(&http3->tables[from], bytes);
        http3->has_news = true;
    } else if (stream->use != USE_NOTHING) {
        used = read_header(stream, from, bytes, stamp);
    }
    inlet_credit(http3->inlet, used);
    return used;
}

size_t http3_stream_feed(Http3Stream *stream, Direction from, Bytes bytes, Stamp stamp)
{
    size_t used = 0;
    while (used < bytes.size && http3_stream_is_ready(stream, from, stamp))
        used += read_some(stream, from, bytes_skip(bytes, used), stamp);
    inlet_receive(stream->http3->inlet, used);
    return used;
}

void http3_stream_skip(Http3Stream *stream, Direction from, uint64_t size, Stamp stamp)
{
    Inlet *inlet = stream->http3->inlet;
    Http3Side *side = &stream->sides[from];
    inlet_receive(inlet, size);
    if (stream->use == USE_WEBTRANSPORT) {
        packet_stream_skip(&side->packets, size, stamp);
        return;
    }
    inlet_report_gap(inlet, from, size, stamp);
    bool is_in_data = stream->use == USE_EXCHANGE && side->in_frame && side->type == TYPE_DATA &&
                      size <= side->left;
    if (side->is_lost || stream->use == USE_NOTHING)
        return;
    if (!is_in_data) {
        lose_side(stream, from, stamp);
        return;
    }
    exchange_skip(stream->exchange, from, size, stamp);
    side->left -= size;
    side->in_frame = side->left > 0;
}

static void close_packets(Http3Side *side, bool finished, Stamp stamp)
{
    if (side->packets.webtransport)
        packet_stream_close(&side->packets, finished, stamp);
    side->packets.framing = FRAMING_UNKNOWN;
}

void http3_stream_end(Http3Stream *stream, Direction from, StreamEnd end, Stamp stamp)
{
    Http3Side *side = &stream->sides[from];
    if (end == STREAM_FINISHED && side->in_frame)
        end = STREAM_FAILED;
    if (stream->exchange)
        exchange_end(stream->exchange, from, end, stamp);
    close_packets(side, end == STREAM_FINISHED, stamp);
    if (from != quic_stream_opener(stream->id))
        return;
    if (stream->use == USE_UNKNOWN)
        stream->use = USE_UNREADABLE;
    settle(stream, stamp);
}

void http3_stream_close(Http3Stream *stream, Stamp stamp)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        close_packets(&stream->sides[from], false, stamp);
        buffer_free(&stream->sides[from].payload);
    }
    if (stream->exchange && !stream->has_session) {
        http3_remove_tunnel(stream->http3, stream->id);
        exchange_close(stream->exchange, stamp);
    }
    free(stream);
}
