#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "tests/support/suite.h"

#define DEFLATE "permessage-deflate"

static void assert_packet(const Trace *trace, size_t index, Bytes wanted)
{
    assert_true(index < trace->packets.count);
    assert_int_equal(trace->packets.items[index].size, wanted.size);
    assert_int_equal(trace->packets.items[index].hash, hash_bytes(wanted, 0));
}

static Trace *after_frames(const char *extensions, const char *hex)
{
    Talk *talk = talk_upgraded("/chat", extensions);
    talk_send(talk, FROM_SERVER, make_hex(hex));
    talk_frame(talk, FROM_SERVER, 0x81, LITERAL("after"));
    return trace_of(talk);
}

TEST(reads_each_form_of_length_in_both_directions)
{
    static const size_t sizes[] = {0, 1, 125, 126, 65535, 65536}, headers[] = {2, 2, 2, 4, 4, 10};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        Talk *talk = talk_upgraded("/chat", nullptr);
        talk->tcp.segment_size = 7;
        Bytes payload = JOIN(LITERAL("z"), dice_bytes(sizes[i]));
        payload.size--;
        talk_packet(talk, FROM_SERVER, payload);
        talk_packet(talk, FROM_CLIENT, payload);
        Trace *trace = trace_of(talk);
        assert_codes(trace, "");
        assert_packet(trace, 0, payload);
        assert_packet(trace, 1, payload);
        const Traffic *traffic = trace_connection(trace)->traffic;
        assert_int_equal(traffic[FROM_SERVER].wire_bytes, sizes[i] + headers[i]);
        assert_int_equal(traffic[FROM_CLIENT].wire_bytes, sizes[i] + headers[i] + 4);
    }
}

TEST(joins_fragments_around_control_frames)
{
    Trace *trace = after_frames(nullptr, "0102 61c3  8902 6869  0000  8a00  8002 a962");
    assert_codes(trace, "");
    assert_packet(trace, 0, LITERAL("a\u00e9b"));

    assert_int_equal(trace_connection(trace)->traffic[FROM_SERVER].wire_bytes, 10 + 7);
}

TEST(each_breach_is_one_finding_and_reading_goes_on)
{
    static const char *const cases[][2] = {
        {"8301 00", "websocket.reserved-opcode"},
        {"8b00", "websocket.reserved-opcode"},
        {"c201 00", "websocket.reserved-bits"},
        {"9900", "websocket.reserved-bits"},
        {"827e 0001 00", "websocket.bad-length"},
        {"827f 0000000000000001 00", "websocket.bad-length"},
        {"0900", "websocket.bad-control-frame"},
        {"8001 00", "websocket.bad-fragment"},
        {"0201 00", "websocket.bad-fragment"},
        {"8281 01020304 00  8280 01020304", "websocket.masked-server-frame"},
        {"8102 c328", "websocket.bad-utf8"},
        {"8803 03e8 ff", "websocket.bad-utf8"},
        {"8801 03", "websocket.bad-close"},
        {"8802 03ed", "websocket.bad-close"},
        {"8802 03f1", "websocket.abnormal-close"},
        {"8802 0fa0", "websocket.abnormal-close"},
        {"8802 03e9", ""},
        {"8800", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trace *trace = after_frames(nullptr, cases[i][0]);
        assert_codes(trace, cases[i][1]);
        assert_packet(trace, trace->packets.count - 1, LITERAL("after"));
    }
    assert_codes(after_frames(nullptr, "827f 8000000000000000"), "websocket.bad-length");
    assert_codes(after_frames(nullptr, phrase("897e 007e %0100d", 0).text),
                 "websocket.bad-control-frame");
    assert_codes(after_frames(DEFLATE, "c202 ffff"), "websocket.bad-deflate");
}

TEST(an_abnormal_close_gives_its_meaning_and_is_not_echoed)
{
    Talk *talk = talk_upgraded("/chat", nullptr);
    talk_frame(talk, FROM_SERVER, 0x88, LITERAL("\x03\xf1too\033big"));
    talk_frame(talk, FROM_CLIENT, 0x88, LITERAL("\x03\xf1"));
    Trace *trace = trace_of(talk);
    assert_codes(trace, "websocket.abnormal-close");
    assert_true(trace_says(trace, "1009 (message too big): 'too\\x1bbig'"));
}

TEST(direction_comes_from_tcp_and_not_from_the_mask)
{
    Talk *talk = talk_upgraded("/player", nullptr);
    talk_packet(talk, FROM_SERVER, game_init());
    talk_send(talk, FROM_CLIENT, make_hex("8201 85  8202 8401"));
    Trace *trace = trace_of(talk);
    assert_codes(trace, "websocket.unmasked-client");
    assert_int_equal(trace_connection(trace)->traffic[FROM_CLIENT].count, 2);
}

/* The forms of "Hello" in RFC 7692, section 7.2.3, each followed by one that refers back to it. */
TEST(inflates_every_form_of_block)
{
    static const char *const forms[] = {
        "c107 f248cdc9c90700",   "4103 f248cd 8004 c9c90700",       "c10b 000500faff48656c6c6f00",
        "c108 f348cdc9c9070000", "c10d f24805000000ffffcac9c90700",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        Trace *trace = after_frames(DEFLATE, phrase("%s c105 f200110000 c10100", forms[i]).text);
        assert_codes(trace, "");
        assert_packet(trace, 0, LITERAL("Hello"));
        assert_packet(trace, 1, LITERAL("Hello"));
        assert_packet(trace, 2, NO_BYTES);
    }
    assert_packet(after_frames(DEFLATE, "c10c f348cdc9c90700 f200110000"), 0,
                  LITERAL("HelloHello"));
    assert_codes(
        after_frames(DEFLATE "; server_no_context_takeover", "c107 f248cdc9c90700 c105 f200110000"),
        "websocket.bad-deflate");
}

static Talk *repeating(const char *extensions)
{
    Talk *talk = talk_upgraded("/global", extensions);
    talk_packet(talk, FROM_SERVER, game_init());
    Bytes sprite = game_noise(7, 30, 30, "again");
    for (int i = 0; i < 10; i++)
        talk_packet(talk, FROM_SERVER, JOIN(game_object(1, i), sprite));
    return talk;
}

TEST(after_a_gap_under_takeover_nothing_wrong_is_shown)
{
    Talk *talk = repeating(DEFLATE);
    assert_int_equal(trace_of(talk)->packets.count, 11);
    Trace *trace = trace_of(talk_without(talk, 7, 1));
    assert_codes(trace, "capture.gap");
    assert_int_equal(trace->packets.count, 1);

    talk = repeating(DEFLATE "; server_no_context_takeover");
    assert_int_equal(trace_of(talk_without(talk, 7, 1))->packets.count, 10);
}

TEST(a_late_start_finds_the_boundary_and_the_server)
{
    Talk *talk = talk_new();
    talk->tcp.sockets[FROM_SERVER].port = 60000;
    talk_send(talk, FROM_SERVER, bytes_skip(game_noise(1, 30, 30, "cut"), 100));
    for (int i = 0; i < 20; i++)
        talk_packet(
            talk, FROM_SERVER,
            JOIN(game_object(1, i), game_sprite(2, 2, 2, ENCODING_SWAP, game_swap(9, 2), "")));
    Trace *trace = trace_of(talk);
    assert_codes(trace, "capture.mid-stream");
    assert_protocol(trace, "sprite-v1");
    assert_int_equal(trace->packets.count, 20);
    const Connection *connection = trace_connection(trace);
    assert_string_equal(connection->server, "10.0.0.1:60000");
    assert_true(connection->guessed && connection->missing);
    assert_int_equal(connection->init.state, INIT_INCOMPLETE);
}

TEST(false_frames_that_lead_to_a_true_one_are_not_blamed)
{
    static const char *const tails[] = {"ff 8202 f4f4", "ff 8a00 8202 f4f4",
                                        "ff 8201 f4 8202 f4f4"};
    for (size_t i = 0; i < COUNT_OF(tails); i++) {
        Talk *talk = talk_new();
        talk_send(talk, FROM_SERVER, make_hex(tails[i]));
        for (int tick = 0; tick < 12; tick++)
            talk_packet(talk, FROM_SERVER, game_object(1, tick));
        Trace *trace = trace_of(talk);
        assert_codes(trace, "capture.mid-stream");
        assert_int_equal(trace->packets.count, 12);
    }
}

TEST(a_false_header_at_the_very_end_hides_no_frames)
{
    Talk *talk = talk_upgraded("/chat", nullptr);
    talk_packet(talk, FROM_SERVER, LITERAL("lost"));
    talk_packet(talk, FROM_SERVER, LITERAL("one\x82\xff"));
    talk_packet(talk, FROM_SERVER, LITERAL("two"));
    assert_int_equal(trace_of(talk_without(talk, 5, 1))->packets.count, 2);
}

TEST(one_header_is_no_proof)
{
    Talk *talk = talk_new();
    talk_packet(talk, FROM_SERVER, game_object(1, 1));
    assert_protocol(trace_of(talk), "tcp");
}

TEST(a_declared_length_over_1_gib_is_refused_at_once)
{
    assert_codes(after_frames(nullptr, "827f 0000000040000000"), "capture.cut-off");
    assert_codes(after_frames(nullptr, "827f 0000000040000001"), "limit.payload");
    assert_codes(after_frames(nullptr, "0201 00 807f 0000000040000000"), "limit.payload");
}

static Trace *joined_before(size_t unreadable_bytes)
{
    Talk *talk = talk_new();
    talk->tcp.segment_size = 64000;
    talk_send(talk, FROM_SERVER, make_zeros(unreadable_bytes));
    for (int i = 0; i < 10; i++)
        talk_packet(talk, FROM_SERVER, game_object(1, i));
    return trace_of(talk);
}

TEST(a_late_start_is_searched_for_16_mib_and_no_more)
{
    assert_protocol(joined_before(LIMIT_HUNT_BYTES - 10 * 14), "sprite-v1");
    assert_protocol(joined_before(LIMIT_HUNT_BYTES), "tcp");
}

SUITE(CASE(a_late_start_is_searched_for_16_mib_and_no_more),
      CASE(reads_each_form_of_length_in_both_directions),
      CASE(joins_fragments_around_control_frames),
      CASE(each_breach_is_one_finding_and_reading_goes_on),
      CASE(an_abnormal_close_gives_its_meaning_and_is_not_echoed),
      CASE(direction_comes_from_tcp_and_not_from_the_mask), CASE(inflates_every_form_of_block),
      CASE(after_a_gap_under_takeover_nothing_wrong_is_shown),
      CASE(a_late_start_finds_the_boundary_and_the_server),
      CASE(false_frames_that_lead_to_a_true_one_are_not_blamed),
      CASE(a_false_header_at_the_very_end_hides_no_frames), CASE(one_header_is_no_proof),
      CASE(a_declared_length_over_1_gib_is_refused_at_once))
