/* Reassembly: each piece is a segment of one connection, whose sequence numbers lie around the
 * wrap. */
#include "dissect/base/cursor.h"
#include "dissect/capture/frames.h"
#include "tests/fuzz/target.h"

enum {
    IS_CLIENT = 0x20, /* the low five bits are TCP's flags */
    IS_LATE = 0x40,
    IS_ODD = 0x80, /* far away in sequence, or cut by the snap length */
};

static void add_segment(void *context, uint8_t control, Bytes bytes)
{
    Dissector *dissector = context;
    Cursor cursor = cursor_of(bytes);
    Socket ends[] = {{.port = 8080}, {.port = 50000}};
    bool client = control & IS_CLIENT;
    Stamp now = dissector_now(dissector);
    Segment segment = {ends[client], ends[!client], .flags = control & 0x1f,
                       .stamp = {now.frame + 1, now.time + (control & IS_LATE ? SECOND : 1)}};
    segment.sequence = cursor_u16le(&cursor) - 7500U;
    segment.acknowledged = cursor_u16le(&cursor) - 7500U;
    if (control & IS_ODD) {
        segment.missing = cursor_u8(&cursor);
        segment.sequence += (uint32_t)cursor_u8(&cursor) << 24;
    }
    segment.payload = cursor_rest(&cursor);
    dissector_advance(dissector, segment.stamp);
    capture_segment(dissector, &segment);
    if (control & IS_LATE)
        capture_tick(dissector, segment.stamp.time + SECOND);
}

static void run(Bytes input)
{
    Dissector *dissector = dissector_new(&(DissectOptions){}, checking_sink(input));
    for_each_piece(input, add_segment, dissector);
    capture_finish(dissector);
    dissector_free(dissector);
}

static void seed_session(Talk *talk)
{
    Buffer *out = arena_buffer();
    FOR_EACH (segment, talk->segments) {
        bool client = talk_sender(talk, segment) == FROM_CLIENT;
        buffer_add(out, make_piece(segment->flags | (client ? IS_CLIENT : 0),
                                   JOIN(make_le(segment->sequence, 2),
                                        make_le(segment->acknowledged, 2), segment->payload)));
    }
    add_seed(buffer_bytes(out));
}

static void seed()
{
    for_each_session(seed_session);
}

const Target target_tcp = {"tcp", run, seed};
