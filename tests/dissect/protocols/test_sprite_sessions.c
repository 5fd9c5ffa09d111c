/* Which protocol a connection speaks, and where its init ends. */
#include "dissect/protocols/sprite/protocol.h"
#include "tests/support/suite.h"

static Talk *serving(const char *path, const Bytes *packets, size_t count)
{
    Talk *talk = talk_upgraded(path, nullptr);
    for (size_t i = 0; i < count; i++)
        talk_packet(talk, FROM_SERVER, packets[i]);
    return talk;
}

#define SERVING(path, ...) \
    serving(path, (Bytes[]){__VA_ARGS__}, sizeof((Bytes[]){__VA_ARGS__}) / sizeof(Bytes))

static void assert_detected(const Talk *talk, const char *protocol, const char *codes)
{
    Trace *trace = trace_of(talk);
    assert_protocol(trace, protocol);
    assert_codes(trace, codes);
}

TEST(finds_sprites_on_any_path)
{
    assert_detected(SERVING("/x", game_init()), "sprite-v1", "");
    assert_detected(SERVING("/x", game_layer(), game_object(1, 1)), "sprite-v1", "");
    assert_detected(SERVING("/x", JOIN(game_layer(), LITERAL("\x63"))), "sprite-v1",
                    "sprite.unknown-type");
    assert_detected(SERVING("/x", bytes_head(game_noise(1, 9, 9, ""), 50)), "sprite-v1",
                    "sprite.truncated");
    assert_detected(SERVING("/global", LITERAL("\x63")), "sprite-v1", "sprite.unknown-type");
}

TEST(leaves_foreign_traffic_alone)
{
    Bytes jupyter = JOIN(make_le(6, 8), make_le(56, 8), LITERAL("shell{}"));
    assert_detected(SERVING("/api/kernels", jupyter, jupyter, jupyter), "websocket", "");
    assert_detected(SERVING("/audio", dice_bytes(8192), dice_bytes(8192)), "websocket", "");
    assert_detected(SERVING("/ack", LITERAL("\4"), LITERAL("\4")), "websocket", "");
    for (int i = 0; i < 500; i++)
        assert_detected(SERVING("/x", dice_bytes(20 + dice_below(300)), dice_bytes(40)),
                        "websocket", "");
}

TEST(a_game_may_follow_any_amount_of_text)
{
    Talk *talk = talk_upgraded("/x", nullptr);
    for (int i = 0; i < 100; i++)
        talk_frame(talk, FROM_SERVER, 0x81, LITERAL("waiting"));
    assert_detected(talk, "websocket", "");
    assert_int_equal(tally_of(trace_connection(trace_of(talk)), "text").count, 100);
    talk_packet(talk, FROM_SERVER, game_init());
    assert_detected(talk, "sprite-v1", "");
    assert_int_equal(trace_of(talk)->packets.count, 101);
}

TEST(the_old_layout_is_decided_once)
{
    Bytes old = JOIN(game_layer(), make_hex("01 0100 0200 0200 00011002"), game_object(1, 0));
    assert_detected(SERVING("/global", old, game_object(1, 1)), "sprite-v0", "");
    assert_detected(SERVING("/global", game_init(), old), "sprite-v1", "sprite.truncated");
}

TEST(reads_bitscreen)
{
    Bytes screen = make_repeated(LITERAL("\x10\xcc"), 4096);
    Talk *talk = SERVING("/player", screen, screen, bytes_skip(screen, 1));
    talk_packet(talk, FROM_CLIENT, LITERAL("\0\5"));
    talk_packet(talk, FROM_CLIENT, LITERAL("\1hi"));
    assert_detected(talk, "bitscreen", "bitscreen.bad-length");
    const Connection *connection = trace_connection(trace_of(talk));
    assert_int_equal(tally_of(connection, "screen-frame").count, 2);
    assert_true(tally_of(connection, "buttons").count == 1 &&
                tally_of(connection, "chat").bytes == 3);
    assert_detected(SERVING("/player", screen, game_init()), "sprite-v1",
                    "sprite.stray-screen-frame");
}

TEST(a_named_protocol_skips_detection)
{
    Trace *trace = trace_new(&(DissectOptions){.protocol = protocol_by_name(LITERAL("websocket"))});
    trace_add(trace, SERVING("/global", game_init()));
    assert_protocol(trace_finish(trace), "websocket");
    assert_null(protocol_by_name(LITERAL("sprite")));
}

static void assert_init(const Talk *talk, uint64_t packets, InitState state)
{
    const Init *init = &trace_connection(trace_of(talk))->init;
    assert_int_equal(init->packets, packets);
    assert_int_equal(init->state, state);
}

/* A definition of exactly this many bytes. */
static Bytes weighing(int id, size_t size)
{
    Bytes bare = game_noise(id, 1, 1, "");
    size_t label_size = size - bare.size;
    return JOIN(bytes_head(bare, bare.size - 2), make_le(label_size, 2),
                make_repeated(LITERAL("x"), label_size));
}

TEST(the_init_runs_through_the_first_object_and_heavy_packets)
{
    Bytes init = game_init(), tick = game_object(1, 1), heavy = weighing(20, 16384);
    assert_init(SERVING("/global", init, tick), 1, INIT_COMPLETE);
    assert_init(SERVING("/global", game_layer(), game_noise(7, 1, 1, ""), init, tick), 3,
                INIT_COMPLETE);
    assert_init(SERVING("/global", init, JOIN(heavy, game_object(2, 0)), tick), 2, INIT_COMPLETE);
    assert_init(SERVING("/global", init, JOIN(weighing(20, 16383), game_object(2, 0)), heavy), 1,
                INIT_COMPLETE);
    assert_init(SERVING("/global", init, game_noise(20, 1, 1, ""), weighing(21, 100), tick), 3,
                INIT_COMPLETE);
    assert_init(SERVING("/global", init, JOIN(heavy, tick)), 1, INIT_COMPLETE);
    assert_init(SERVING("/global", init, weighing(1, 20000)), 1, INIT_COMPLETE);
    assert_init(
        SERVING("/global", init, JOIN(make_repeated(weighing(20, 9000), 2), game_object(2, 0))), 1,
        INIT_COMPLETE);
}

TEST(only_three_empty_packets_end_the_init)
{
    Bytes init = game_init(), heavy = weighing(20, 16384), none = NO_BYTES;
    assert_init(SERVING("/global", init, none, none, make_zeros(8192), heavy, game_object(1, 1)), 2,
                INIT_COMPLETE);
    assert_init(SERVING("/global", init, none, none, none, heavy), 1, INIT_COMPLETE);
    assert_init(SERVING("/global", game_layer(), none, none, none, init), 2, INIT_INCOMPLETE);
}

TEST(a_close_or_a_second_of_silence_completes_the_init)
{
    Talk *talk = SERVING("/global", game_init());
    assert_init(talk, 1, INIT_INCOMPLETE);
    talk->now += SECOND;
    talk_packet(talk, FROM_CLIENT, game_input());
    assert_init(talk, 1, INIT_COMPLETE);

    talk = SERVING("/global", game_init());
    talk_close(talk);
    assert_init(talk, 1, INIT_COMPLETE);
}

TEST(a_count_of_packets_overrides_the_rule)
{
    Bytes tick = game_object(1, 1);
    Trace *trace = trace_new(&(DissectOptions){.init_packets = 3});
    trace_add(trace, SERVING("/global", game_init(), tick, tick, tick));
    assert_int_equal(trace_connection(trace_finish(trace))->init.packets, 3);
}

TEST(lists_fields_with_their_byte_ranges)
{
    Packet packet = {
        .bytes = JOIN(LITERAL("\4"), game_sprite(7, 2, 2, ENCODING_SWAP, game_swap(3, 2), "a"))};
    Fields fields = {};
    Buffer *listed = arena_buffer();
    protocol_sprite_v1.describe(&packet, 1, &fields, arena_buffer());
    FOR_EACH (field, fields.list)
        buffer_printf(listed, "%.*s %td+%zu,", PRINT_BYTES(field->name),
                      field->bytes.data - packet.bytes.data, field->bytes.size);
    free(fields.list.items);
    assert_string_equal(buffer_text(listed),
                        "type 1+1,id 2+2,width 4+2,height 6+2,encoding 8+1,payload length 9+4,"
                        "payload 13+11,source 13+2,colours - 1 15+1,palette 16+8,"
                        "label length 24+2,label 26+1,");
}

SUITE(CASE(finds_sprites_on_any_path), CASE(leaves_foreign_traffic_alone),
      CASE(a_game_may_follow_any_amount_of_text), CASE(the_old_layout_is_decided_once),
      CASE(reads_bitscreen), CASE(a_named_protocol_skips_detection),
      CASE(the_init_runs_through_the_first_object_and_heavy_packets),
      CASE(only_three_empty_packets_end_the_init),
      CASE(a_close_or_a_second_of_silence_completes_the_init),
      CASE(a_count_of_packets_overrides_the_rule), CASE(lists_fields_with_their_byte_ranges))
