#include "dissect/base/limits.h"
#include "dissect/capture/frames.h"
#include "tests/support/suite.h"

/* Segments 0 to 2 are TCP's handshake, 3 and 4 the upgrade, 5 the init, and then one each tick. */
static Talk *ticking(Talk *talk, int ticks)
{
    dice_seed(1);
    talk_upgrade(talk, "/global", nullptr);
    talk_packet(talk, FROM_SERVER, game_init());
    for (int tick = 1; tick <= ticks; tick++)
        talk_packet(talk, FROM_SERVER, game_object(1, tick));
    return talk;
}

static Talk *in_order(const Talk *talk, const char *digits)
{
    Talk *chosen = talk_new();
    for (; *digits; digits++)
        PUSH(chosen->segments, talk->segments.items[*digits - '0']);
    return chosen;
}

TEST(names_both_ends)
{
    Trace *trace = trace_of(ticking(talk_connected(), 4));
    assert_codes(trace, "");
    assert_string_equal(trace_connection(trace)->server, "10.0.0.1:8080");
    assert_string_equal(trace_connection(trace)->client, "10.0.0.2:50000");
    assert_int_equal(trace->packets.count, 5);
    assert_int_equal(trace->packets.items[0].stamp.frame, 6);
}

TEST(order_duplicates_and_a_missing_handshake_change_nothing)
{
    static const char *const orders[] = {
        "0123459876", "00112233445566778899", "9876543210",     "3456789",
        "4536789",    "0356789124",           "01234567893456", "13456789"};
    Talk *talk = ticking(talk_connected(), 4);
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_same_records(trace_of(in_order(talk, orders[i])), trace_of(talk));
}

TEST(the_first_copy_of_overlapping_bytes_wins)
{
    Talk *talk = ticking(talk_connected(), 2), *other = in_order(talk, "01234567");
    Segment *last = &LAST(other->segments);
    last->sequence -= 4;
    last->payload = JOIN(LITERAL("junk"), last->payload);
    assert_same_records(trace_of(other), trace_of(talk));
}

TEST(sequence_numbers_wrap)
{
    for (uint32_t before = 0; before < 500; before += 7) {
        Talk *talk = talk_new();
        talk->tcp.next[FROM_SERVER] = talk->tcp.next[FROM_CLIENT] = -before;
        tcp_writer_connect(&talk->tcp, talk->now);
        assert_same_records(trace_of(in_order(ticking(talk, 4), "0123498765")),
                            trace_of(ticking(talk_connected(), 4)));
    }
}

TEST(the_server_need_not_have_the_lower_port)
{
    Talk *talk = talk_new();
    talk->tcp.sockets[FROM_SERVER].port = 60000;
    Trace *trace = trace_of(ticking(talk, 2));
    assert_codes(trace, "");
    assert_string_equal(trace_connection(trace)->server, "10.0.0.1:60000");
}

TEST(a_reused_port_is_a_new_connection)
{
    for (int ending = 0; ending < 3; ending++) {
        Talk *talk = ticking(talk_connected(), 2);
        if (ending == 1)
            talk_close(talk);
        if (ending == 2) {
            Segment reset = LAST(talk->segments);
            reset.flags = TCP_RST;
            PUSH(talk->segments, reset);
        }
        talk->tcp.next[FROM_SERVER] = talk->tcp.next[FROM_CLIENT] = 90000;
        tcp_writer_connect(&talk->tcp, talk->now);
        Trace *trace = trace_of(ticking(talk, 3));
        assert_codes(trace, "");
        assert_int_equal(trace->connections.count, 2);
        assert_int_equal(trace->connections.items[1]->traffic[FROM_SERVER].count, 4);
    }
}

TEST(a_close_frees_the_connection_and_late_copies_start_no_other)
{
    Talk *talk = ticking(talk_connected(), 1);
    talk_close(talk);
    Trace *trace = trace_new(nullptr);
    trace_add(trace, talk);
    assert_int_equal(trace->connections.count, 1);
    trace_add(trace, in_order(talk, "56789"));
    assert_int_equal(trace_finish(trace)->connections.count, 1);
}

TEST(a_reset_closes_unless_it_is_far_out_of_the_window)
{
    for (size_t far = 0; far < 2; far++) {
        Talk *talk = ticking(talk_connected(), 0);
        Segment reset = LAST(talk->segments);
        reset.flags = TCP_RST;
        reset.sequence = talk->tcp.next[FROM_SERVER] + (far ? GIB : 0);
        PUSH(talk->segments, reset);
        Trace *trace = trace_new(nullptr);
        trace_add(trace, talk);
        capture_tick(trace->dissector, talk->now + 2 * SECOND);
        assert_int_equal(trace->connections.count, !far);
    }
}

TEST(an_acknowledged_hole_becomes_a_gap_after_a_second)
{
    Talk *talk = ticking(talk_connected(), 9);
    talk_packet(talk, FROM_CLIENT, game_input());
    Trace *trace = trace_new(nullptr);
    trace_add(trace, talk_without(talk, 7, 1));
    assert_codes(trace, "");
    capture_tick(trace->dissector, talk->now + SECOND);
    assert_codes(trace, "capture.gap");
    assert_true(trace_says(trace, "14 bytes from the server"));
    assert_int_equal(trace->packets.count, 10);
}

TEST(a_gap_inside_a_frame_costs_that_packet_alone)
{
    Talk *talk = ticking(talk_connected(), 1);
    talk_packet(talk, FROM_SERVER, game_noise(9, 40, 40, "big"));
    talk_packet(talk, FROM_SERVER, game_object(1, 5));
    Trace *trace = trace_of(talk_without(talk, 8, 2));
    assert_codes(trace, "capture.gap");
    assert_int_equal(trace->packets.count, 3);
    assert_false(trace_connection(trace)->guessed);
    assert_int_equal(trace_connection(trace)->init.state, INIT_COMPLETE);
}

TEST(a_snap_length_is_told_once)
{
    Talk *talk = ticking(talk_connected(), 4);
    talk->segments.items[5].missing = 100;
    talk->segments.items[7].missing = 3;
    Trace *trace = trace_of(talk);
    assert_codes(trace, "capture.snap-length");
    assert_int_equal(trace->packets.count, 3);
    assert_int_equal(trace_connection(trace)->init.state, INIT_INCOMPLETE);

    FOR_EACH (segment, talk->segments)
        segment->missing = segment->payload.size + 6;
    trace = trace_of(talk);
    assert_codes(trace, "capture.snap-length");
    assert_int_equal(trace->connections.count, 0);
}

TEST(a_capture_that_stops_in_play_misses_nothing)
{
    Talk *talk = ticking(talk_connected(), 3);
    LAST(talk->segments).payload.size -= 3;
    Trace *trace = trace_of(talk);
    assert_codes(trace, "capture.cut-off");
    assert_false(trace_connection(trace)->missing);

    talk = ticking(talk_connected(), 0);
    LAST(talk->segments).payload.size -= 3;
    trace = trace_of(talk);
    assert_protocol(trace, "sprite-v1");
    assert_true(trace_connection(trace)->init.stops_short);
}

static Trace *held_back(size_t bytes)
{
    Talk *talk = ticking(talk_connected(), 2);
    Segment late = talk->segments.items[--talk->segments.count];
    talk->tcp.segment_size = 64000;
    Bytes packet = make_repeated(game_object(1, 0), 5000);
    for (size_t sent = packet.size; sent <= bytes; sent += packet.size)
        talk_packet(talk, FROM_SERVER, packet);
    PUSH(talk->segments, late);
    Trace *trace = trace_new(nullptr);
    FOR_EACH (segment, talk->segments) {
        trace_segment(trace, segment);
        trace->messages.count = 0;
    }
    return trace_finish(trace);
}

TEST(holds_32_mib_out_of_order_and_no_more)
{
    assert_codes(held_back(LIMIT_HELD_BYTES - 64 * KIB), "");
    assert_codes(held_back(LIMIT_HELD_BYTES + 64 * KIB), "capture.gap");
}

TEST(keeps_100000_connections_and_no_more)
{
    Segment syn = talk_connected()->segments.items[0];
    Trace *trace = trace_new(nullptr);
    for (uint32_t i = 0; i < LIMIT_OPEN_CONNECTIONS + 10000; i++) {
        if (i == LIMIT_OPEN_CONNECTIONS)
            assert_int_equal(trace->connections.count + trace->findings.count, 0);
        memcpy(syn.source.address + 12, &i, 4);
        syn.sequence = i;
        trace_segment(trace, &syn);
    }
    assert_codes(trace, "limit.connections");
    assert_int_equal(trace->connections.count, 10000);
    assert_int_equal(trace_connection(trace)->id, 1);
}

SUITE(CASE(names_both_ends), CASE(order_duplicates_and_a_missing_handshake_change_nothing),
      CASE(the_first_copy_of_overlapping_bytes_wins), CASE(sequence_numbers_wrap),
      CASE(the_server_need_not_have_the_lower_port), CASE(a_reused_port_is_a_new_connection),
      CASE(a_close_frees_the_connection_and_late_copies_start_no_other),
      CASE(a_reset_closes_unless_it_is_far_out_of_the_window),
      CASE(an_acknowledged_hole_becomes_a_gap_after_a_second),
      CASE(a_gap_inside_a_frame_costs_that_packet_alone), CASE(a_snap_length_is_told_once),
      CASE(a_capture_that_stops_in_play_misses_nothing),
      CASE(holds_32_mib_out_of_order_and_no_more), CASE(keeps_100000_connections_and_no_more))
