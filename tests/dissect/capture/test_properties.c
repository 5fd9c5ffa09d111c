/* What must hold for every session, however it was recorded.  */
#include "dissect/protocols/sprite/protocol.h"
#include "tests/support/suite.h"
#include "tests/support/tls_talk.h"

/* A busy server fills every segment, so frames start anywhere in one. */
static void send_full_segments(Talk *talk, Direction from, Bytes bytes)
{
    Buffer *queue = talk->wrapper;
    if (from == FROM_CLIENT) {
        tcp_writer_send(&talk->tcp, from, bytes, talk->now);
        return;
    }
    buffer_add(queue, bytes);
    size_t size = queue->size - queue->size % talk->tcp.segment_size;
    tcp_writer_send(&talk->tcp, from, bytes_head(buffer_bytes(queue), size), talk->now);
    buffer_drop_front(queue, size);
}

static bool is_busy(uint64_t seed)
{
    return seed % 7 > 4;
}

/* Seeds take turns at plain, deflate with and without takeover, small segments and full ones. */
static Talk *session_of(uint64_t seed)
{
    static const char *const extensions[] = {
        nullptr, "permessage-deflate", nullptr,
        "permessage-deflate; server_no_context_takeover; client_no_context_takeover"};
    arena_clear();
    dice_seed(seed);
    Talk *talk = talk_new();
    talk->tcp.next[FROM_SERVER] = seed % 3 ? dice_below(UINT32_MAX) : -dice_below(3000);
    talk->tcp.segment_size = seed % 5 < 3 ? 1400 : 60 + dice_below(400);
    tcp_writer_connect(&talk->tcp, talk->now);
    talk_upgrade(talk, "/player?name=ada", extensions[seed % COUNT_OF(extensions)]);
    Buffer *queue = talk->wrapper = arena_buffer();
    talk->wrap = is_busy(seed) ? send_full_segments : nullptr;
    talk_play(talk, is_busy(seed) ? 120 : 40);
    tcp_writer_send(&talk->tcp, FROM_SERVER, buffer_bytes(queue), talk->now);
    talk_close(talk);
    return talk;
}

static Segment slice_of(Segment segment, size_t start, size_t size)
{
    segment.sequence += (uint32_t)start;
    segment.payload = bytes_head(bytes_skip(segment.payload, start), size);
    return segment;
}

static Talk *resegmented(const Talk *talk)
{
    Talk *cut = talk_new();
    size_t longest = dice_below(4) ? 1 + dice_below(600) : 1 + dice_below(8);
    FOR_EACH (segment, talk->segments) {
        size_t start = 0;
        do {
            size_t size = 1 + dice_below(longest), overlap = dice_below(4) ? 0 : dice_below(20);
            PUSH(cut->segments, slice_of(*segment, start, size + overlap));
            if (dice_below(8) == 0)
                PUSH(cut->segments, slice_of(*segment, dice_below(start), 1 + dice_below(longest)));
            start += size;
        } while (start < segment->payload.size);
    }
    return cut;
}

/* Segments trade places with near ones. All come at once, as one that is a second late is lost. */
static void shuffle(Talk *talk)
{
    Segment *all = talk->segments.items;
    for (size_t i = 0, reach = 1 + dice_below(6); i + 1 < talk->segments.count; i++) {
        size_t other = i + dice_below(LESSER(reach, talk->segments.count - i));
        if (dice_below(3))
            continue;
        Segment first = all[i];
        all[i] = all[other];
        all[other] = first;
    }
    FOR_EACH (segment, talk->segments)
        segment->stamp.time = SECOND;
}

TEST(segmentation_order_and_duplicates_change_nothing)
{
    for (uint64_t seed = 0; seed < rounds(300); seed++) {
        Talk *talk = session_of(seed), *cut = resegmented(talk);
        shuffle(cut);
        Trace *clean = trace_of(talk);
        assert_codes(clean, "");
        /* A byte that was credited twice would hide one that was not read. */
        const Ledger *ledger = &trace_connection(trace_of(cut))->ledger;
        assert_int_equal(ledger->credited, ledger->received);
        const char *wanted = trace_summary(clean), *found = trace_summary(trace_of(cut));
        if (strcmp(wanted, found) != 0)
            fail_msg("seed %zu:\n%s\n%s", (size_t)seed, wanted, found);
    }
}

static void check_partial(Trace *part, const Trace *whole, uint64_t seed, size_t segment)
{
    if (part->faults || !trace_is_part_of(part, whole))
        fail_msg("seed %zu, segment %zu: %s: %s", (size_t)seed, segment,
                 part->faults ? "blames the sender" : "invents a packet",
                 buffer_text(&part->texts));
}

TEST(a_dropped_segment_is_a_gap_and_nothing_else)
{
    size_t sent = 0, read = 0;
    for (uint64_t seed = 0; seed < rounds(20); seed++) {
        Talk *talk = session_of(seed);
        Trace *whole = trace_of(talk);
        for (size_t i = 0; i < talk->segments.count; i++) {
            Trace *part = trace_of(talk_without(talk, i, 1));
            check_partial(part, whole, seed, i);
            if (talk->segments.items[i].payload.size == 0) {
                assert_same_records(part, whole);
                continue;
            }
            assert_int_equal(part->by_code[FINDING_CAPTURE_GAP], 1);
            assert_true(trace_connection(part)->missing);
            sent += seed % 4 == 1 ? 0 : whole->packets.count;
            read += seed % 4 == 1 ? 0 : part->packets.count;
        }
    }
    /* Without context takeover, a gap costs little more than its own packet. */
    assert_in_range(read, sent * 95 / 100, sent);
}

static size_t packets_by_frame(const Trace *trace, uint64_t frame)
{
    size_t count = 0;
    FOR_EACH (packet, trace->packets)
        count += packet->stamp.frame <= frame;
    return count;
}

TEST(a_late_start_blames_nobody)
{
    for (uint64_t seed = 0; seed < rounds(20); seed++) {
        Talk *talk = session_of(seed);
        Trace *whole = trace_of(talk);
        for (size_t i = 1; i < talk->segments.count; i++) {
            Trace *part = trace_of(talk_without(talk, 0, i));
            check_partial(part, whole, seed, i);
            if (seed % 4 != 1 && i < talk->segments.count / 2 &&
                (trace_connection(part)->protocol != &protocol_sprite_v1 ||
                 part->packets.count + packets_by_frame(whole, i) + 5 < whole->packets.count))
                fail_msg("seed %zu, segment %zu: %s", (size_t)seed, i, trace_summary(part));
        }
    }
}

static Bytes random_record()
{
    return dice_bytes(1 + dice_below(dice_below(2) ? 40 : 3000));
}

static Bytes tls_record()
{
    Bytes body = JOIN(dice_bytes(17), random_record());
    return JOIN(make_hex("170303"), make_be(body.size, 2), body);
}

/* 0x81 and 0x82 are maps of one and two pairs, and also start WebSocket frames. */
static Bytes msgpack_record()
{
    Bytes number = make_be(dice_below(128), 1);
    if (dice_below(3) == 0)
        return JOIN(make_hex("81 01"), number);
    if (dice_below(2))
        return JOIN(make_hex("82 01"), number, make_hex("02 cd"), dice_bytes(2));
    return JOIN(make_hex("82 a1 78"), number, make_hex("a1 79 92 cd"), dice_bytes(2), number);
}

/* SUBSCRIBE is 0x82 and a length, exactly as a binary frame is. */
static Bytes mqtt_record()
{
    Bytes topic = make_text("plant/%u/heat", dice_below(1000));
    Bytes counted = JOIN(make_be(topic.size, 2), topic);
    uint32_t kind = dice_below(8);
    if (kind == 0)
        return make_hex("c0 00");
    Bytes body = kind == 1 ? JOIN(make_be(dice_below(300), 2), counted, make_zeros(1))
                           : JOIN(counted, dice_bytes(dice_below(60)));
    return JOIN(make_be(kind == 1 ? 0x82 : 0x30, 1), make_be(body.size, 1), body);
}

static Bytes pixel_record()
{
    static const char *const colors[] = {"820200ff", "818181ff", "00000000", "820082ff",
                                         "02020202", "82828282", "8a0089ff", "827e00ff"};
    Bytes color = dice_below(3) ? make_hex(colors[dice_below(COUNT_OF(colors))])
                                : JOIN(dice_bytes(3), make_hex("ff"));
    return make_repeated(color, 1 + dice_below(200));
}

TEST(other_protocols_are_never_taken_for_websocket)
{
    Bytes (*const makers[])(void) = {random_record, tls_record, msgpack_record, mqtt_record,
                                     pixel_record};
    for (uint64_t seed = 0; seed < rounds(250); seed++) {
        arena_clear();
        dice_seed(seed);
        Talk *talk = talk_new();
        size_t per_send = dice_below(2) ? 1 : 1 + dice_below(30);
        for (size_t sends = 1 + dice_below(60); sends--;) {
            Buffer *bytes = arena_buffer();
            for (size_t i = 0; i < per_send; i++)
                buffer_add(bytes, makers[seed % COUNT_OF(makers)]());
            talk_send(talk, dice_below(4) ? FROM_SERVER : FROM_CLIENT, buffer_bytes(bytes));
        }
        Trace *trace = trace_of(talk_without(talk, 0, dice_below(talk->segments.count / 2)));
        if (trace->packets.count || trace->by_code[FINDING_CAPTURE_MID_STREAM])
            fail_msg("seed %zu: %s", (size_t)seed, trace_summary(trace));
    }
}

static Trace *decrypted(const Talk *talk, const TlsPeers *peers)
{
    Trace *trace = trace_new(nullptr);
    trace_add_keys(trace, buffer_bytes(peers->keylog));
    trace_add(trace, talk);
    return trace_finish(trace);
}

TEST(the_same_holds_under_tls)
{
    for (uint64_t seed = 0; seed < rounds(4); seed++) {
        arena_clear();
        dice_seed(seed);
        TlsPeers *peers =
            tls_peers_new(seed % 2 ? "TLS_AES_128_GCM_SHA256" : "ECDHE-ECDSA-CHACHA20-POLY1305");
        Talk *talk = talk_connected();
        talk->tcp.segment_size = seed / 2 % 2 ? 1400 : 200;
        tls_peers_connect(peers, talk, NO_BYTES);
        talk_upgrade(talk, "/global", nullptr);
        size_t first_of_play = talk->segments.count;
        talk_play(talk, 25);
        talk_close(talk);
        Trace *whole = decrypted(talk, peers);
        Talk *cut = resegmented(talk);
        shuffle(cut);
        assert_same_records(decrypted(cut, peers), whole);
        for (size_t i = 0; i < talk->segments.count; i++) {
            Trace *part = decrypted(talk_without(talk, i, 1), peers);
            check_partial(part, whole, seed, i);
            if (i >= first_of_play && part->packets.count + 4 < whole->packets.count)
                fail_msg("seed %zu, segment %zu: %s", (size_t)seed, i, trace_summary(part));
            check_partial(decrypted(talk_without(talk, 0, i), peers), whole, seed, i);
        }
    }
}

SUITE(CASE(segmentation_order_and_duplicates_change_nothing),
      CASE(a_dropped_segment_is_a_gap_and_nothing_else), CASE(a_late_start_blames_nobody),
      CASE(other_protocols_are_never_taken_for_websocket), CASE(the_same_holds_under_tls))
