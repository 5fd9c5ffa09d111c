#include "dissect/transport/quic/streams.h"

#include <sys/queue.h>

#include "dissect/base/limits.h"
#include "dissect/base/table.h"
#include "dissect/transport/reassembly.h"

/* How long a hole may wait to be filled. */
static constexpr Nanos PATIENCE = SECOND;

enum {
    STREAM_KINDS = 4,
    RETRY_COST = 256, /* looking at a stream again takes as long as inflating this */
};

typedef struct {
    Reassembly held;
    uint64_t next, final_size;
    bool has_final_size, ended;
    StreamEnd end;
    Nanos moved; /* when `next` last did, or its wait began */
} QuicStreamSide;

typedef struct QuicStream {
    StreamId id;
    Http3Stream *reader;
    QuicStreamSide sides[2]; /* by Direction */
    bool is_waiting;
    TAILQ_ENTRY(QuicStream) in_line;
} QuicStream;

typedef struct {
    StreamId key;
    QuicStream *stream;
} StreamEntry;

struct QuicStreams {
    Inlet *inlet;
    Http3 *http3;
    Table open;
    Ranges opened[STREAM_KINDS]; /* a quarter of each id */
    TAILQ_HEAD(, QuicStream) waiting;
    size_t held_bytes;
    Nanos last_look;
};

QuicStreams *quic_streams_new(Inlet *inlet, Http3 *http3)
{
    QuicStreams *streams = NEW(QuicStreams);
    *streams = (QuicStreams){inlet, http3, TABLE_OF(StreamEntry)};
    TAILQ_INIT(&streams->waiting);
    return streams;
}

/* Opens a stream that is new. Null for one that is over, or past the limit. */
static QuicStream *stream_for(QuicStreams *streams, StreamId id, Stamp stamp)
{
    const StreamEntry *known = table_find(&streams->open, &id);
    if (known)
        return known->stream;
    Ranges *opened = &streams->opened[id % STREAM_KINDS];
    if (ranges_have(opened, id / STREAM_KINDS))
        return nullptr;
    if (streams->open.count == LIMIT_STREAMS) {
        inlet_refuse_stream(streams->inlet, stamp);
        return nullptr;
    }
    ranges_add(opened, id / STREAM_KINDS);
    QuicStream *stream = NEW(QuicStream);
    stream->id = id;
    stream->reader = http3_stream_open(streams->http3, id);
    stream->sides[opposite(quic_stream_opener(id))].ended = quic_stream_is_one_way(id);
    ((StreamEntry *)table_obtain(&streams->open, &id, nullptr))->stream = stream;
    return stream;
}

static void hold(QuicStreams *streams, QuicStreamSide *side, uint64_t start, Bytes bytes,
                 Stamp stamp)
{
    streams->held_bytes -= side->held.bytes;
    reassembly_hold(&side->held, &(HeldPiece){start, stamp}, bytes);
    streams->held_bytes += side->held.bytes;
}

static HeldPiece *take(QuicStreams *streams, QuicStreamSide *side)
{
    streams->held_bytes -= side->held.bytes;
    HeldPiece *piece = reassembly_take(&side->held);
    streams->held_bytes += side->held.bytes;
    return piece;
}

/* Takes bytes that start at `next`, and holds what the reader is not ready for. */
static void deliver(QuicStreams *streams, QuicStream *stream, Direction from, Bytes bytes,
                    Stamp stamp)
{
    QuicStreamSide *side = &stream->sides[from];
    size_t used = http3_stream_feed(stream->reader, from, bytes, stamp);
    side->next += used;
    side->moved = GREATER(side->moved, stamp.time);
    if (used < bytes.size)
        hold(streams, side, side->next, bytes_skip(bytes, used), stamp);
}

static bool side_is_waiting(const QuicStreamSide *side)
{
    return !side->ended && (side->has_final_size || reassembly_first(&side->held));
}

static void drain(QuicStreams *streams, QuicStream *stream, Direction from, Stamp now)
{
    QuicStreamSide *side = &stream->sides[from];
    while (!side->ended && http3_stream_is_ready(stream->reader, from, now)) {
        const HeldPiece *first = reassembly_first(&side->held);
        if (side->has_final_size && side->next >= side->final_size) {
            side->ended = true;
            http3_stream_end(stream->reader, from, side->end, now);
        } else if (first && first->start <= side->next) {
            HeldPiece *piece = take(streams, side);
            deliver(streams, stream, from, held_piece_from(piece, side->next), piece->stamp);
            free(piece);
        } else {
            return;
        }
    }
}

static void set_waiting(QuicStreams *streams, QuicStream *stream, bool is_waiting)
{
    if (is_waiting && !stream->is_waiting)
        TAILQ_INSERT_TAIL(&streams->waiting, stream, in_line);
    if (!is_waiting && stream->is_waiting)
        TAILQ_REMOVE(&streams->waiting, stream, in_line);
    stream->is_waiting = is_waiting;
}

static void close_stream(QuicStreams *streams, QuicStream *stream, Stamp now)
{
    set_waiting(streams, stream, false);
    http3_stream_close(stream->reader, now);
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        streams->held_bytes -= stream->sides[from].held.bytes;
        reassembly_free(&stream->sides[from].held);
    }
    table_remove(&streams->open, &stream->id);
    free(stream);
}

/* Passes on all that can be. It may free the stream. */
static void advance(QuicStreams *streams, QuicStream *stream, Stamp now)
{
    Direction opener = quic_stream_opener(stream->id);
    drain(streams, stream, opener, now);
    drain(streams, stream, opposite(opener), now);
    const QuicStreamSide *sides = stream->sides;
    if (sides[FROM_SERVER].ended && sides[FROM_CLIENT].ended) {
        close_stream(streams, stream, now);
        return;
    }
    bool is_ready = http3_stream_is_ready(stream->reader, opener, now) &&
                    (quic_stream_is_one_way(stream->id) ||
                     http3_stream_is_ready(stream->reader, opposite(opener), now));
    set_waiting(streams, stream,
                !is_ready || side_is_waiting(&sides[FROM_SERVER]) ||
                    side_is_waiting(&sides[FROM_CLIENT]));
}

static void spread_news(QuicStreams *streams, Stamp now)
{
    Allowance *allowance = inlet_allowance(streams->inlet);
    while (http3_take_news(streams->http3) && !TAILQ_EMPTY(&streams->waiting) &&
           allowance_is_open(allowance)) {
        for (QuicStream *stream = TAILQ_FIRST(&streams->waiting), *next; stream; stream = next) {
            next = TAILQ_NEXT(stream, in_line);
            allowance_spend(allowance, RETRY_COST);
            advance(streams, stream, now);
        }
    }
}

/* What a sender resets it does not send again, and its receiver throws away the rest. */
static void drop_after_reset(QuicStreams *streams, QuicStreamSide *side)
{
    while (reassembly_first(&side->held))
        free(take(streams, side));
    side->next = side->final_size;
}

/* Goes past the hole at `next`, if there is one. Returns whether there was. */
static bool skip_hole(QuicStreams *streams, QuicStream *stream, Direction from, bool missed,
                      Stamp now)
{
    QuicStreamSide *side = &stream->sides[from];
    const HeldPiece *first = reassembly_first(&side->held);
    uint64_t end = first ? first->start : side->final_size;
    if (side->ended || end <= side->next || !http3_stream_is_ready(stream->reader, from, now))
        return false;
    if (side->end != STREAM_FINISHED && !missed) {
        drop_after_reset(streams, side);
    } else {
        http3_stream_skip(stream->reader, from, end - side->next, first ? first->stamp : now);
        side->next = end;
    }
    drain(streams, stream, from, now);
    return true;
}

static void skip_holes(QuicStreams *streams, QuicStream *stream, const bool missed[2], Stamp now)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++)
        while (skip_hole(streams, stream, from, missed[from], now))
            continue;
}

static void stop_waiting(QuicStreams *streams, QuicStream *stream, const bool missed[2], Stamp now)
{
    Direction from = quic_stream_opener(stream->id);
    for (int turn = 0; turn < 2; turn++, from = opposite(from)) {
        const QuicStreamSide *side = &stream->sides[from];
        do {
            if (side->next > 0 || side_is_waiting(side))
                http3_stream_stop_waiting(stream->reader, from, now);
            drain(streams, stream, from, now);
            skip_hole(streams, stream, from, missed[from], now);
        } while (side_is_waiting(side));
    }
}

/* Holes go first, since what lies behind one may be what other streams wait for. */
static void give_up_all(QuicStreams *streams, const bool missed[2], Stamp now)
{
    for (int round = 0; round < 2; round++) {
        for (QuicStream *stream = TAILQ_FIRST(&streams->waiting), *next; stream; stream = next) {
            next = TAILQ_NEXT(stream, in_line);
            if (round == 0)
                skip_holes(streams, stream, missed, now);
            else
                stop_waiting(streams, stream, missed, now);
            advance(streams, stream, now);
        }
        spread_news(streams, now);
    }
}

static void add_data(QuicStreams *streams, QuicStream *stream, Direction from,
                     const QuicFrame *frame, Stamp stamp)
{
    QuicStreamSide *side = &stream->sides[from];
    if (frame->offset + frame->bytes.size <= side->next || frame->bytes.size == 0)
        return;
    if (frame->offset <= side->next)
        deliver(streams, stream, from,
                bytes_skip(frame->bytes, (size_t)(side->next - frame->offset)), stamp);
    else
        hold(streams, side, frame->offset, frame->bytes, stamp);
}

void quic_streams_add(QuicStreams *streams, Direction from, const QuicFrame *frame, Stamp stamp)
{
    QuicStream *stream = stream_for(streams, frame->stream, stamp);
    if (!stream || stream->sides[from].ended)
        return;
    QuicStreamSide *side = &stream->sides[from];
    if (!side_is_waiting(side))
        side->moved = stamp.time;
    if (frame->kind == QUIC_FRAME_RESET)
        side->end = frame->is_fault ? STREAM_FAILED : STREAM_CANCELLED;
    if (!side->has_final_size && (frame->kind == QUIC_FRAME_RESET || frame->is_last)) {
        side->has_final_size = true;
        side->final_size = frame->offset + frame->bytes.size;
    }
    add_data(streams, stream, from, frame, stamp);
    advance(streams, stream, stamp);
    spread_news(streams, stamp);
    if (streams->held_bytes > LIMIT_HELD_BYTES)
        give_up_all(streams, (bool[]){true, true}, stamp);
}

static void skip_old_holes(QuicStreams *streams, QuicStream *stream, const bool missed[2],
                           Stamp now)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        const QuicStreamSide *side = &stream->sides[from];
        while ((missed[from] || side->end != STREAM_FINISHED) &&
               now.time - side->moved >= PATIENCE &&
               skip_hole(streams, stream, from, missed[from], now))
            continue;
    }
}

void quic_streams_tick(QuicStreams *streams, const bool missed[2], Stamp now)
{
    if (TAILQ_EMPTY(&streams->waiting) || now.time - streams->last_look < PATIENCE / 4)
        return;
    streams->last_look = now.time;
    for (QuicStream *stream = TAILQ_FIRST(&streams->waiting), *next; stream; stream = next) {
        next = TAILQ_NEXT(stream, in_line);
        skip_old_holes(streams, stream, missed, now);
        advance(streams, stream, now);
    }
    spread_news(streams, now);
}

/* Each end numbers its streams in turn, so one that was never seen is lost, or was never used. */
static void look_for_unseen_streams(QuicStreams *streams, const bool missed[2], Stamp now)
{
    for (StreamId kind = 0; kind < STREAM_KINDS; kind++) {
        const Ranges *opened = &streams->opened[kind];
        Direction from = quic_stream_opener(kind);
        if (missed[from] && ranges_next_missing(opened, 0) < ranges_end(opened)) {
            session_report(inlet_session(streams->inlet), FINDING_CAPTURE_GAP, place_at(now),
                           "a stream that the %s opened never reached the capture",
                           direction_name(from));
            session_miss(inlet_session(streams->inlet), CAUSE_GAP);
        }
    }
}

void quic_streams_close(QuicStreams *streams, const bool missed[2], Stamp now)
{
    give_up_all(streams, missed, now);
    look_for_unseen_streams(streams, missed, now);
    while (streams->open.count)
        close_stream(streams,
                     ((StreamEntry *)table_at(&streams->open, streams->open.count - 1))->stream,
                     now);
    table_clear(&streams->open);
    for (size_t kind = 0; kind < STREAM_KINDS; kind++)
        free(streams->opened[kind].items);
    free(streams);
}
