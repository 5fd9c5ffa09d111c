#include "dissect/transport/http2.h"

#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/base/ranges.h"
#include "dissect/base/table.h"
#include "dissect/transport/hpack.h"

#define PREFACE LITERAL("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")

enum {
    TYPE_DATA = 0,
    TYPE_HEADERS = 1,
    TYPE_RESET = 3,
    TYPE_SETTINGS = 4,
    TYPE_PUSH_PROMISE = 5,
    TYPE_CONTINUATION = 9,

    FLAG_END_STREAM = 0x01,
    FLAG_END_HEADERS = 0x04,
    FLAG_PADDED = 0x08,
    FLAG_PRIORITY = 0x20,

    ERROR_NONE = 0,
    ERROR_CANCEL = 8,
    SETTING_MAX_FRAME_SIZE = 5,

    HEADER_BYTES = 9,
    SETTING_BYTES = 6,
    PRIORITY_BYTES = 5,
    USUAL_FRAME_LIMIT = 16384,
    STREAM_ID_MASK = 0x7fffffff,
};

typedef struct {
    uint32_t length, stream;
    uint8_t type, flags;
} Http2Frame;

typedef struct {
    uint32_t key;
    Exchange *exchange;
    bool ended[2]; /* by Direction */
} Http2Stream;

typedef struct {
    Http2 *http2;
    Direction from;
    Buffer carry;
    bool awaits_preface, out_of_step;
    Hpack hpack;
    Buffer block;
    Http2Frame block_start; /* its stream is 0 between blocks */
} Http2Side;

struct Http2 {
    Inlet *inlet;
    Stamp now;
    Http2Side sides[2];
    Table streams;
    Ranges opened[2]; /* half of each id, for even and for odd ones */
    uint32_t frame_limit;
    bool client_had_gap;
};

static Http2Frame frame_at(Bytes bytes)
{
    assert(bytes.size >= HEADER_BYTES);
    return (Http2Frame){.length = load_u32be(bytes.data) >> 8,
                        .type = bytes.data[3],
                        .flags = bytes.data[4],
                        .stream = load_u32be(bytes.data + 5) & STREAM_ID_MASK};
}

bool http2_probe(Bytes bytes, Direction *from)
{
    *from = bytes_start_with(bytes, bytes_head(PREFACE, 8)) ? FROM_CLIENT : FROM_SERVER;
    return *from == FROM_CLIENT ||
           (bytes_start_with(bytes_skip(bytes, 3), LITERAL("\4\0\0\0\0")) &&
            load_u16be(bytes.data) == 0 && bytes.data[2] % SETTING_BYTES == 0);
}

Http2 *http2_new(Inlet *inlet)
{
    Http2 *http2 = dissector_connection_state(inlet->dissector, sizeof(Http2));
    *http2 = (Http2){.inlet = inlet,
                     .sides = {{http2, FROM_SERVER}, {http2, FROM_CLIENT, .awaits_preface = true}},
                     .streams = TABLE_OF(Http2Stream),
                     .frame_limit = USUAL_FRAME_LIMIT};
    inlet_connection(inlet)->transport = TRANSPORT_MULTIPLEXED_HTTP;
    return http2;
}

static bool was_opened(const Http2 *http2, uint32_t id)
{
    return ranges_have(&http2->opened[id % 2], id / 2);
}

/* Opens a stream that is new. Null for one that is over, or past the limit. */
static Exchange *exchange_for(Http2 *http2, uint32_t id)
{
    const Http2Stream *known = table_find(&http2->streams, &id);
    if (known)
        return known->exchange;
    if (id == 0 || was_opened(http2, id))
        return nullptr;
    if (http2->streams.count == LIMIT_STREAMS) {
        inlet_refuse_stream(http2->inlet, http2->now);
        return nullptr;
    }
    ranges_add(&http2->opened[id % 2], id / 2);
    Http2Stream *stream = table_obtain(&http2->streams, &id, nullptr);
    stream->ended[FROM_CLIENT] = id % 2 == 0; /* it is pushed */
    stream->exchange = exchange_new(http2->inlet, TRANSPORT_WEBSOCKET_H2);
    return stream->exchange;
}

static void end_stream(Http2Side *side, uint32_t id, StreamEnd end)
{
    Http2 *http2 = side->http2;
    Http2Stream *stream = table_find(&http2->streams, &id);
    if (!stream)
        return;
    exchange_end(stream->exchange, side->from, end, http2->now);
    stream->ended[side->from] = true;
    if (end == STREAM_FINISHED && !stream->ended[opposite(side->from)])
        return;
    exchange_close(stream->exchange, http2->now);
    table_remove(&http2->streams, &id);
}

/* `payload` may stop short of the frame's length. */
static Bytes without_padding(Http2Frame frame, Bytes payload)
{
    if (!(frame.flags & FLAG_PADDED) || payload.size == 0)
        return payload;
    size_t padding = LESSER(payload.data[0], frame.length);
    return bytes_skip(bytes_head(payload, frame.length - padding), 1);
}

/* Returns how many bytes are the exchange's to credit. */
static size_t read_data(Http2Side *side, Http2Frame frame, Bytes payload)
{
    Http2 *http2 = side->http2;
    Bytes data = without_padding(frame, payload);
    Exchange *exchange = exchange_for(http2, frame.stream);
    if (!exchange) /* what was under way when its stream was reset is thrown away */
        return was_opened(http2, frame.stream) ? 0 : data.size;
    if (data.size)
        exchange_data(exchange, side->from, data, http2->now);
    if (frame.flags & FLAG_END_STREAM && payload.size == frame.length)
        end_stream(side, frame.stream, STREAM_FINISHED);
    return data.size;
}

static void finish_block(Http2Side *side)
{
    Http2 *http2 = side->http2;
    Http2Frame start = side->block_start;
    side->block_start.stream = 0;
    Direction from = start.type == TYPE_PUSH_PROMISE ? FROM_CLIENT : side->from;
    bool is_upgraded_request =
        start.stream == 1 && from == FROM_SERVER && !was_opened(http2, 1) && !http2->client_had_gap;
    Exchange *exchange = exchange_for(http2, start.stream);
    if (exchange && is_upgraded_request) {
        exchange_presume_request(exchange);
        end_stream(&http2->sides[FROM_CLIENT], 1, STREAM_FINISHED);
    }
    bool whole = hpack_read(&side->hpack, buffer_bytes(&side->block), exchange, from);
    if (!whole)
        session_miss(inlet_session(http2->inlet), CAUSE_UNFOLLOWED);
    if (exchange)
        exchange_end_headers(exchange, from, whole, http2->now);
    if (start.type == TYPE_HEADERS && start.flags & FLAG_END_STREAM)
        end_stream(side, start.stream, STREAM_FINISHED);
}

static void lose_block(Http2Side *side)
{
    side->block_start.stream = 0;
    hpack_forget(&side->hpack);
    session_miss(inlet_session(side->http2->inlet), CAUSE_UNFOLLOWED);
}

static void add_to_block(Http2Side *side, Http2Frame frame, Bytes fragment)
{
    if (side->block_start.stream == 0 ||
        side->block.size + fragment.size > LIMIT_HEADER_BLOCK_BYTES) {
        lose_block(side);
        return;
    }
    buffer_add(&side->block, fragment);
    if (frame.flags & FLAG_END_HEADERS)
        finish_block(side);
}

static void begin_block(Http2Side *side, Http2Frame frame, Bytes payload)
{
    Cursor cursor = cursor_of(without_padding(frame, payload));
    if (side->block_start.stream)
        lose_block(side);
    side->block.size = 0;
    side->block_start = frame;
    if (frame.type == TYPE_PUSH_PROMISE)
        side->block_start.stream = cursor_u32be(&cursor) & STREAM_ID_MASK;
    else if (frame.flags & FLAG_PRIORITY)
        cursor_skip(&cursor, PRIORITY_BYTES);
    add_to_block(side, frame, cursor_rest(&cursor));
}

static void read_settings(Http2 *http2, Cursor cursor)
{
    while (cursor.left >= SETTING_BYTES) {
        uint16_t name = cursor_u16be(&cursor);
        uint32_t value = cursor_u32be(&cursor);
        if (name == SETTING_MAX_FRAME_SIZE)
            http2->frame_limit = GREATER(http2->frame_limit, value);
    }
}

static void read_reset(Http2Side *side, Http2Frame frame, Cursor cursor)
{
    uint32_t error = cursor_u32be(&cursor);
    bool is_fault = error != ERROR_NONE && error != ERROR_CANCEL;
    end_stream(side, frame.stream, is_fault ? STREAM_FAILED : STREAM_CANCELLED);
}

static void read_frame(Http2Side *side, Http2Frame frame, Bytes payload)
{
    size_t credited = HEADER_BYTES + payload.size;
    if (frame.type == TYPE_DATA)
        credited -= read_data(side, frame, payload);
    else if (frame.type == TYPE_HEADERS || frame.type == TYPE_PUSH_PROMISE)
        begin_block(side, frame, payload);
    else if (frame.type == TYPE_CONTINUATION)
        add_to_block(side, frame, payload);
    else if (frame.type == TYPE_SETTINGS)
        read_settings(side->http2, cursor_of(payload));
    else if (frame.type == TYPE_RESET)
        read_reset(side, frame, cursor_of(payload));
    inlet_credit(side->http2->inlet, credited);
}

/* Chance hardly makes the header of a DATA or HEADERS frame for a stream that is open or next. */
static bool is_convincing(const Http2Side *side, Http2Frame frame)
{
    const Http2 *http2 = side->http2;
    if (frame.length == 0 || frame.length > http2->frame_limit || frame.stream % 2 == 0)
        return false;
    if (frame.type == TYPE_DATA)
        return !(frame.flags & ~(FLAG_END_STREAM | FLAG_PADDED)) &&
               table_find(&http2->streams, &frame.stream);
    if (frame.type != TYPE_HEADERS ||
        (frame.flags & ~(FLAG_END_STREAM | FLAG_PRIORITY)) != FLAG_END_HEADERS)
        return false;
    if (side->from == FROM_SERVER)
        return table_find(&http2->streams, &frame.stream);
    return frame.stream / 2 - ranges_end(&http2->opened[1]) < UINT8_MAX;
}

static void lose_place(Http2Side *side)
{
    Http2 *http2 = side->http2;
    side->out_of_step = true;
    side->awaits_preface = false;
    http2->client_had_gap |= side->from == FROM_CLIENT;
    lose_block(side);
    /* Telling each stream costs, and a few bytes can lose the place again. */
    allowance_spend(inlet_allowance(http2->inlet), http2->streams.count * sizeof(Http2Stream));
    for (size_t i = 0; i < http2->streams.count; i++) {
        const Http2Stream *stream = table_at(&http2->streams, i);
        if (!stream->ended[side->from])
            exchange_skip(stream->exchange, side->from, SIZE_UNKNOWN, http2->now);
    }
}

/* Returns how many bytes it took, which is 0 while more are needed. */
static size_t read_next(Http2Side *side, Bytes bytes)
{
    if (side->awaits_preface) {
        if (bytes.size < PREFACE.size)
            return 0;
        side->awaits_preface = false;
        if (!bytes_start_with(bytes, PREFACE)) {
            lose_place(side);
            return 1;
        }
        inlet_credit(side->http2->inlet, PREFACE.size);
        return PREFACE.size;
    }
    Http2Frame frame = frame_at(bytes);
    if (side->out_of_step &&
        !(is_convincing(side, frame) && allowance_is_open(inlet_allowance(side->http2->inlet))))
        return 1;
    side->out_of_step = false;
    if (frame.length > side->http2->frame_limit) {
        lose_place(side);
        return 1;
    }
    if (frame.length > bytes.size - HEADER_BYTES)
        return 0;
    read_frame(side, frame, bytes_of(bytes.data + HEADER_BYTES, frame.length));
    return HEADER_BYTES + frame.length;
}

static size_t read_frames(void *side, Bytes bytes)
{
    Bytes rest = bytes;
    for (size_t used; rest.size >= HEADER_BYTES && (used = read_next(side, rest));)
        rest = bytes_skip(rest, used);
    return bytes.size - rest.size;
}

void http2_feed(Http2 *http2, Direction from, Bytes bytes, Stamp stamp)
{
    http2->now = stamp;
    buffer_feed_records(&http2->sides[from].carry, bytes, read_frames, &http2->sides[from]);
}

/* Passes on the start of a DATA frame whose rest will not come. */
static void flush_carry(Http2Side *side)
{
    Bytes bytes = buffer_bytes(&side->carry);
    if (side->out_of_step || side->awaits_preface || bytes.size < HEADER_BYTES ||
        frame_at(bytes).type != TYPE_DATA)
        return;
    read_frame(side, frame_at(bytes), bytes_skip(bytes, HEADER_BYTES));
    side->carry.size = 0;
}

void http2_skip(Http2 *http2, Direction from, Stamp stamp)
{
    Http2Side *side = &http2->sides[from];
    http2->now = stamp;
    flush_carry(side);
    side->carry.size = 0;
    if (!side->out_of_step)
        lose_place(side);
}

static Inlet *inner_at(const Http2 *http2, size_t index)
{
    return exchange_inlet(((const Http2Stream *)table_at(&http2->streams, index))->exchange);
}

void http2_end(Http2 *http2, Ending end)
{
    for (size_t i = 0; i < http2->streams.count; i++)
        if (inner_at(http2, i))
            session_end(inlet_session(inner_at(http2, i)), end);
}

void http2_tick(Http2 *http2, Nanos now)
{
    for (size_t i = 0; i < http2->streams.count; i++)
        if (inner_at(http2, i))
            session_tick(inlet_session(inner_at(http2, i)), now);
}

static int by_stream_id(const void *a, const void *b)
{
    return ORDER(((const Http2Stream *)a)->key, ((const Http2Stream *)b)->key);
}

void http2_close(Http2 *http2, Stamp stamp)
{
    http2->now = stamp;
    for (Http2Side *side = http2->sides; side < http2->sides + 2; side++) {
        flush_carry(side);
        if (!side->out_of_step)
            inlet_cut_off(http2->inlet, side->from, side->carry.size);
        buffer_free(&side->carry);
        buffer_free(&side->block);
        hpack_forget(&side->hpack);
    }
    free(http2->opened[0].items);
    free(http2->opened[1].items);
    table_sort(&http2->streams, by_stream_id);
    for (size_t i = 0; i < http2->streams.count; i++)
        exchange_close(((Http2Stream *)table_at(&http2->streams, i))->exchange, stamp);
    table_clear(&http2->streams);
    free(http2);
}
