#include "dissect/base/limits.h"
#include "dissect/transport/http.h"
#include "tests/support/suite.h"

#define MAP LITERAL("{\"blockTypes\":[{\"id\":1}],\"blocks\":{\"0,0,0\":1,\"1,0,0\":1}}")
#define UPGRADE \
    "GET /global HTTP/1.1\r\nUpgrade: WebSocket\r\nConnection: keep-alive, Upgrade\r\n\r\n"
#define SWITCHING "HTTP/1.1 101 OK\r\nupgrade: websocket\r\nconnection: upgrade\r\n\r\n"

static Talk *exchange(Talk *talk, const char *request, Bytes response)
{
    talk_send(talk, FROM_CLIENT, bytes_of_text(request));
    talk_send(talk, FROM_SERVER, response);
    return talk;
}

static Bytes response_with(const char *headers, Bytes body)
{
    return JOIN(make_text("HTTP/1.1 200 OK\r\n%sContent-Length: %zu\r\n\r\n", headers, body.size),
                body);
}

static Trace *then_played(Talk *talk)
{
    talk_upgrade(talk, "/player?name=ada&token=secret", nullptr);
    talk_play(talk, 12);
    Trace *trace = trace_of(talk);
    assert_protocol(trace, "sprite-v1");
    assert_string_equal(trace_connection(trace)->path, "/player?name=ada&token=***");
    assert_int_equal(trace_connection(trace)->traffic[FROM_SERVER].count, 13);
    return trace;
}

TEST(keeps_alive_through_every_kind_of_body)
{
    for (size_t size = 1; size < 2000; size *= 6) {
        Talk *talk = talk_connected();
        talk->tcp.segment_size = size;
        exchange(talk, "GET /a HTTP/1.1\r\n\r\n", response_with("", LITERAL(SWITCHING)));
        exchange(talk, "HEAD /b HTTP/1.1\r\n\r\nGET /c HTTP/1.1\r\n\r\n",
                 LITERAL("HTTP/1.1 200 OK\r\nContent-Length: 50\r\n\r\n"
                         "HTTP/1.1 304 Not Modified\r\nContent-Length: 50\r\n\r\n"));
        exchange(talk, "POST /d HTTP/1.1\r\nContent-Length: 4\r\n\r\nGET ",
                 LITERAL("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n"
                         "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\nTrailer: x\r\n\r\n"));
        Trace *trace = then_played(talk);
        assert_codes(trace, "");
        assert_int_equal(trace_connection(trace)->http_responses, 6);
    }
}

TEST(a_refused_upgrade_stays_http)
{
    Talk *talk = exchange(talk_connected(), UPGRADE,
                          LITERAL("HTTP/1.1 403 Forbidden\r\nContent-Length: 2\r\n\r\nno"));
    assert_protocol(trace_of(talk), "http");
    assert_codes(then_played(talk), "websocket.refused");

    talk = exchange(talk_connected(), UPGRADE "GET /map HTTP/1.1\r\n\r\n",
                    LITERAL("HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n"));
    talk_send(talk, FROM_SERVER, response_with("", MAP));
    assert_string_equal(trace_connection(trace_of(talk))->path, "/map");
}

TEST(frames_may_share_a_segment_with_the_upgrade)
{
    Talk *talk = talk_connected();
    talk_send(talk, FROM_CLIENT,
              JOIN(LITERAL(UPGRADE), make_frame(FROM_CLIENT, 0x82, LITERAL("\x87"))));
    talk_send(talk, FROM_SERVER,
              JOIN(LITERAL(SWITCHING), make_frame(FROM_SERVER, 0x82, game_init())));
    Trace *trace = trace_of(talk);
    assert_codes(trace, "");
    assert_int_equal(trace->packets.count, 2);
    assert_true(trace_connection(trace)->sprites_off);
}

static Talk *tunnelled(size_t depth)
{
    Talk *talk = talk_connected();
    while (depth--)
        exchange(talk, "CONNECT game.test:80 HTTP/1.1\r\n\r\n", LITERAL("HTTP/1.1 200 OK\r\n\r\n"));
    return talk;
}

TEST(reads_through_64_tunnels_and_no_more)
{
    assert_codes(then_played(tunnelled(1)), "");
    assert_codes(then_played(tunnelled(LIMIT_NESTING)), "");
    assert_codes(trace_of(tunnelled(LIMIT_NESTING + 1)), "limit.nesting");
}

TEST(finds_maps_in_bodies)
{
    Talk *talk = talk_connected();
    exchange(talk, "GET /1 HTTP/1.1\r\n\r\n", response_with("", MAP));
    exchange(talk, "GET /2 HTTP/1.1\r\n\r\n",
             response_with("Content-Encoding: gzip\r\n", make_deflated(MAP, 31)));
    exchange(talk, "GET /3 HTTP/1.1\r\n\r\n", response_with("", LITERAL("{\"other\":1}")));
    exchange(talk, "GET /4 HTTP/1.1\r\n\r\n", JOIN(LITERAL("HTTP/1.0 200 OK\r\n\r\n"), MAP));
    talk_close(talk);
    Trace *trace = trace_of(talk);
    assert_codes(trace, "");
    assert_int_equal(trace->maps, 3);
}

TEST(a_map_that_the_capture_cut_is_no_fault)
{
    Talk *talk = exchange(talk_connected(), "GET /1 HTTP/1.1\r\n\r\n", response_with("", MAP));
    LAST(talk->segments).payload.size -= 5;
    Trace *trace = trace_of(talk);
    assert_codes(trace, "capture.cut-off");
    assert_true(trace_connection(trace)->missing);
}

TEST(reads_on_after_a_gap_anywhere_in_a_response)
{
    for (size_t lost = 4; lost <= 7; lost++) {
        Talk *talk = exchange(talk_connected(), "GET /big HTTP/1.1\r\n\r\n",
                              response_with("", make_repeated(LITERAL("text "), 1000)));
        talk_upgrade(talk, "/global", nullptr);
        talk_play(talk, 12);
        Trace *trace = trace_of(talk_without(talk, lost, 1));
        assert_codes(trace, "capture.gap");
        assert_string_equal(trace_connection(trace)->path, "/global");
        assert_int_equal(trace_connection(trace)->traffic[FROM_SERVER].count, 13);
    }
}

TEST(the_answer_to_a_lost_head_request_swallows_nothing)
{
    Talk *talk = exchange(talk_connected(), "HEAD / HTTP/1.1\r\n\r\n",
                          LITERAL("HTTP/1.1 200 OK\r\nContent-Length: 999\r\n\r\n"));
    Trace *whole = then_played(talk), *trace = trace_of(talk_without(talk, 3, 1));
    assert_codes(trace, "capture.gap");
    assert_int_equal(trace->packets.count, whole->packets.count);
}

TEST(survives_the_loss_of_either_half_of_the_upgrade)
{
    Talk *talk = talk_upgraded("/global", nullptr);
    talk_play(talk, 30);
    for (size_t lost = 3; lost <= 4; lost++) {
        Trace *trace = trace_of(talk_without(talk, lost, 1));
        assert_codes(trace, lost == 3 ? "capture.gap capture.mid-stream" : "capture.gap");
        assert_int_equal(trace->packets.count, trace_of(talk)->packets.count);
    }
}

TEST(leaves_other_protocols_alone)
{
    Trace *trace = trace_of(exchange(talk_connected(), "SSH-2.0-x\r\n", LITERAL("SSH-2.0-y\r\n")));
    assert_codes(trace, "");
    assert_protocol(trace, "tcp");
    assert_protocol(trace_of(exchange(talk_connected(), "GET /\1\2\3\4\5", NO_BYTES)), "tcp");
}

TEST(a_long_target_is_cut_at_the_limit)
{
    Talk *talk = talk_connected();
    talk_send(talk, FROM_CLIENT,
              JOIN(LITERAL("GET /"), make_repeated(LITERAL("a"), 2 * LIMIT_HEADER_BYTES),
                   LITERAL(" HTTP/1.1\r\n\r\n")));
    assert_int_equal(strlen(trace_connection(trace_of(talk))->path), LIMIT_HEADER_BYTES);
}

static size_t packets_with(DissectOptions options)
{
    Talk *talk = talk_upgraded("/player?name=ada", nullptr);
    talk_packet(talk, FROM_SERVER, game_init());
    Trace *trace = trace_new(&options);
    trace_add(trace, talk);
    return trace_finish(trace)->packets.count;
}

TEST(selects_by_path_and_number)
{
    assert_int_equal(packets_with((DissectOptions){.path = "/player"}), 1);
    assert_int_equal(packets_with((DissectOptions){.path = "/play"}), 0);
    assert_int_equal(packets_with((DissectOptions){.connection = 1}), 1);
    assert_int_equal(packets_with((DissectOptions){.connection = 2, .path = "/player"}), 0);
}

TEST(all_of_a_baseline_is_init)
{
    Talk *talk = exchange(talk_connected(), UPGRADE,
                          LITERAL("HTTP/1.1 101 OK\r\n" BASELINE_HEADER ": 1; sprite-v1\r\n\r\n"));
    for (int i = 0; i < 3; i++)
        talk_packet(talk, FROM_SERVER, game_init());
    talk_close(talk);
    const Connection *connection = trace_connection(trace_of(talk));
    assert_true(connection->baseline);
    assert_int_equal(connection->init.packets, 3);
    assert_int_equal(connection->init.state, INIT_COMPLETE);
}

SUITE(CASE(keeps_alive_through_every_kind_of_body), CASE(a_refused_upgrade_stays_http),
      CASE(frames_may_share_a_segment_with_the_upgrade), CASE(reads_through_64_tunnels_and_no_more),
      CASE(finds_maps_in_bodies), CASE(a_map_that_the_capture_cut_is_no_fault),
      CASE(reads_on_after_a_gap_anywhere_in_a_response),
      CASE(the_answer_to_a_lost_head_request_swallows_nothing),
      CASE(survives_the_loss_of_either_half_of_the_upgrade), CASE(leaves_other_protocols_alone),
      CASE(a_long_target_is_cut_at_the_limit), CASE(selects_by_path_and_number),
      CASE(all_of_a_baseline_is_init))
