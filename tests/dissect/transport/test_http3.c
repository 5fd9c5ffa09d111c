#include "tests/support/quic_talk.h"
#include "tests/support/suite.h"

enum {
    CLIENT_ENCODER_STREAM = 6,
    OTHER_REQUEST = 8,
};

#define A_MAP LITERAL("{\"blockTypes\": [{\"id\": 1}], \"blocks\": {\"0,0,0\": 1}}")

static Bytes headers(const char *lines)
{
    Buffer *frame = arena_buffer();
    add_h3_headers(frame, bytes_of_text(lines));
    return buffer_bytes(frame);
}

static Bytes h3_frame(uint64_t type, Bytes payload)
{
    Buffer *frame = arena_buffer();
    add_h3_frame(frame, type, payload);
    return buffer_bytes(frame);
}

static QuicTalk *connected()
{
    QuicTalk *talk = quic_talk_new();
    quic_writer_connect(&talk->writer);
    h3_writer_start(&talk->writer);
    return talk;
}

static QuicTalk *playing()
{
    QuicTalk *talk = quic_talk_new();
    quic_talk_open(talk);
    quic_talk_play(talk, 2);
    return talk;
}

static void say(QuicTalk *talk, Direction from, StreamId id, Bytes bytes, bool is_last)
{
    quic_writer_stream(&talk->writer, from, id, bytes, is_last);
}

static Trace *sound_trace(const QuicTalk *talk)
{
    Trace *trace = trace_of_quic(talk);
    assert_codes(trace, "");
    FOR_EACH (connection, trace->connections)
        assert_int_equal((*connection)->ledger.credited, (*connection)->ledger.received);
    return trace;
}

TEST(reads_a_map_from_a_body_in_any_pieces)
{
    QuicTalk *talk = connected();
    Bytes body = make_deflated(A_MAP, 31);
    Bytes answer = JOIN(headers(":status 103\n"), headers(":status 200\ncontent-encoding gzip\n"),
                        h3_frame(0x21, LITERAL("ignored")), h3_frame(H3_DATA, bytes_head(body, 9)),
                        h3_frame(H3_DATA, bytes_skip(body, 9)), headers("trailer yes\n"));
    say(talk, FROM_CLIENT, 0, headers(":method GET\n:path /map.json\n"), true);
    for (size_t i = 0; i < answer.size; i++)
        say(talk, FROM_SERVER, 0, bytes_of(answer.data + i, 1), i + 1 == answer.size);
    Trace *trace = sound_trace(talk);
    assert_int_equal(trace->maps, 1);
    assert_string_equal(trace_connection(trace)->path, "/map.json");
}

TEST(a_map_whose_stream_is_reset_is_not_judged)
{
    QuicTalk *talk = connected();
    say(talk, FROM_CLIENT, 0, headers(":method GET\n:path /map.json\n"), true);
    say(talk, FROM_SERVER, 0,
        JOIN(headers(":status 200\n"), h3_frame(H3_DATA, bytes_head(A_MAP, 45))), false);
    quic_writer_frames(&talk->writer, FROM_SERVER, make_hex("04 00 410c 4400"));
    assert_codes(trace_of_quic(talk), "capture.cut-off");
}

/* The request names the table's first entry, which comes last of all. */
TEST(everything_waits_for_the_dynamic_table)
{
    QuicTalk *talk = connected();
    Bytes block = JOIN(make_hex("02 00 cf 80 27 02"), LITERAL(":protocol\x0cwebtransport"));
    say(talk, FROM_CLIENT, SESSION_STREAM, h3_frame(H3_HEADERS, block), false);
    say(talk, FROM_SERVER, SESSION_STREAM, headers(":status 200\n"), false);
    say(talk, FROM_CLIENT, GAME_STREAM, make_hex("4041 00"), false);
    quic_talk_play(talk, 2);
    Trace *blocked = trace_of_quic(talk);
    assert_true(blocked->packets.count == 0 && trace_connection(blocked)->missing);
    say(talk, FROM_CLIENT, CLIENT_ENCODER_STREAM,
        JOIN(make_hex("02 3fe11f c1 07"), LITERAL("/global")), false);
    Trace *trace = sound_trace(talk);
    assert_int_equal(trace->packets.count, 7);
    assert_string_equal(trace_connection(trace)->path, "/global");
}

TEST(a_refused_session_is_no_connection_of_a_game)
{
    QuicTalk *talk = connected();
    say(talk, FROM_CLIENT, 0, headers(":method CONNECT\n:protocol webtransport\n:path /global\n"),
        false);
    say(talk, FROM_SERVER, 0, JOIN(headers(":status 403\n"), h3_frame(H3_DATA, LITERAL("no"))),
        true);
    Trace *trace = trace_of_quic(talk);
    assert_codes(trace, "websocket.refused");
    assert_null(connection_transport_name(trace_connection(trace)));
}

TEST(two_sessions_share_a_connection)
{
    QuicTalk *talk = playing();
    say(talk, FROM_CLIENT, OTHER_REQUEST,
        headers(":method CONNECT\n:protocol webtransport\n:path /player\n"), false);
    say(talk, FROM_SERVER, 7, JOIN(make_hex("4054 08"), make_be(game_init().size, 4), game_init()),
        true);
    quic_writer_datagram(&talk->writer, FROM_SERVER, JOIN(make_hex("02"), game_object(1, 5)));
    Trace *trace = sound_trace(talk);
    assert_int_equal(trace->connections.count, 3);
    assert_string_equal(trace->connections.items[1]->path, "/player");
    assert_int_equal(trace->connections.items[1]->traffic[FROM_SERVER].count, 2);
}

TEST(a_stream_without_lengths_is_one_packet_or_unread)
{
    for (int ends = 0; ends < 2; ends++) {
        QuicTalk *talk = playing();
        say(talk, FROM_SERVER, 1, JOIN(make_hex("4041 00"), game_object(1, 5)), ends);
        Trace *trace = trace_of_quic(talk);
        assert_codes(trace, ends ? "" : "capture.unread");
        assert_int_equal(trace->packets.count, 7 + ends);
        assert_int_equal(trace_misses_traffic(trace), !ends);
    }
}

TEST(capsules_bring_datagrams_and_the_end)
{
    QuicTalk *talk = playing();
    Bytes capsules = JOIN(h3_frame(0, game_object(1, 5)), h3_frame(0x2843, make_hex("00000007")));
    say(talk, FROM_SERVER, SESSION_STREAM, h3_frame(H3_DATA, capsules), true);
    Trace *trace = sound_trace(talk);
    assert_true(LAST(trace->packets).is_datagram && trace->packets.count == 8);
    assert_true(ended_by(&trace_connection(trace)->end, FROM_SERVER) &&
                trace_connection(trace)->end.is_fault);
}

TEST(a_datagram_never_belongs_to_the_init)
{
    QuicTalk *talk = quic_talk_new();
    quic_talk_open(talk);
    webtransport_writer_datagram(&talk->writer, FROM_SERVER, game_layer());
    quic_talk_play(talk, 2);
    Trace *trace = sound_trace(talk);
    assert_int_equal(trace_connection(trace)->init.bytes, trace->packets.items[1].size);
}

TEST(a_last_packet_that_is_cut_off_is_excused_unless_its_stream_is_finished)
{
    for (int ends = 0; ends < 2; ends++) {
        QuicTalk *talk = playing();
        say(talk, FROM_SERVER, GAME_STREAM, make_hex("00000020 0201"), ends);
        Trace *trace = trace_of_quic(talk);
        assert_codes(trace, "capture.cut-off");
        assert_int_equal(trace_misses_traffic(trace), ends);
    }
}

TEST(reads_a_websocket)
{
    QuicTalk *talk = connected();
    say(talk, FROM_CLIENT, 0, headers(":method CONNECT\n:protocol websocket\n:path /global\n"),
        false);
    say(talk, FROM_SERVER, 0,
        JOIN(headers(":status 200\n"),
             h3_frame(H3_DATA, make_frame(FROM_SERVER, 0x82, game_init()))),
        false);
    quic_writer_close(&talk->writer, FROM_CLIENT);
    Trace *trace = sound_trace(talk);
    assert_string_equal(connection_transport_name(trace_connection(trace)), "websocket-h3");
    assert_int_equal(trace_connection(trace)->init.state, INIT_COMPLETE);
}

SUITE(CASE(reads_a_map_from_a_body_in_any_pieces), CASE(a_map_whose_stream_is_reset_is_not_judged),
      CASE(everything_waits_for_the_dynamic_table),
      CASE(a_refused_session_is_no_connection_of_a_game), CASE(two_sessions_share_a_connection),
      CASE(a_stream_without_lengths_is_one_packet_or_unread),
      CASE(capsules_bring_datagrams_and_the_end), CASE(a_datagram_never_belongs_to_the_init),
      CASE(a_last_packet_that_is_cut_off_is_excused_unless_its_stream_is_finished),
      CASE(reads_a_websocket))
