/* MessagePack, and the engine's protocol on a connection. */
#include "dissect/codec/msgpack.h"
#include "dissect/protocols/hytopia/protocol.h"
#include "tests/support/maps.h"
#include "tests/support/suite.h"

#define WORLD "93 27 82 a169 00 a16e a177 01"
#define TYPES "93 23 91 82 a169 07 a16e a473616e64 01"

static Bytes chunks_message(const char *origin, const char *last_cell, const char *rotations)
{
    return JOIN(make_hex("93 25 91 83 a163"), make_hex(origin), make_hex("a162 dc1000"),
                make_zeros(4095), make_hex(last_cell), make_hex("a172"), make_hex(rotations),
                make_hex("02"));
}

static Bytes sound_chunks()
{
    return chunks_message("93 f0 00 10", "07", "92 cd0fff 03");
}

static Trace *after_world(Bytes packet)
{
    Talk *talk = talk_upgraded("/", nullptr);
    talk_packet(talk, FROM_SERVER, make_hex(WORLD));
    talk_packet(talk, FROM_SERVER, packet);
    talk_close(talk);
    return trace_of(talk);
}

static PackValue first_value(const char *hex)
{
    Unpacker unpacker;
    unpack_open(&unpacker, make_hex(hex));
    PackValue value = unpack_value(&unpacker);
    unpack_skip(&unpacker, value, 0);
    assert_null(unpacker.error);
    assert_int_equal(unpacker.cursor.left, 0);
    return value;
}

TEST(every_kind_of_value_is_read)
{
    static const struct {
        const char *hex;
        int64_t integer;
    } numbers[] = {{"7f", 127},
                   {"e0", -32},
                   {"ccff", 255},
                   {"cd0100", 256},
                   {"ceffffffff", UINT32_MAX},
                   {"cf0000000100000000", INT64_C(1) << 32},
                   {"d080", -128},
                   {"d18000", -32768},
                   {"d2ffffffff", -1},
                   {"d38000000000000000", INT64_MIN},
                   {"ca40400000", 3},
                   {"cbc008000000000000", -3}};
    int64_t integer;
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        assert_true(pack_integer(first_value(numbers[i].hex), &integer));
        assert_int_equal(integer, numbers[i].integer);
    }
    assert_false(pack_integer(first_value("ca3fc00000"), &integer));
    assert_false(pack_integer(first_value("cfffffffffffffffff"), &integer));
    assert_int_equal(first_value("d40000").type, PACK_UNDEFINED);
    assert_int_equal(first_value("c3").type, PACK_BOOLEAN);
    assert_int_equal(first_value("c50002 0102").bytes.size, 2);
    assert_int_equal(first_value("c703 74 010203").bytes.size, 3);
    assert_int_equal(first_value("d6ff 00000001").type, PACK_BINARY);
    assert_true(bytes_is(first_value("db00000002 6869").bytes, "hi"));
    assert_int_equal(first_value("de0001 91c0 dd00000001 c0").count, 1);
}

TEST(a_record_id_is_an_integer_until_it_is_defined)
{
    Unpacker unpacker;
    unpack_open(&unpacker,
                make_hex("40  d47240 91 a161 01  40 02  41  d47240 dc0001 d90162 03  40 04"));
    assert_int_equal(unpack_value(&unpacker).integer, 0x40);
    for (int value = 1; value <= 4; value++) {
        if (value == 3)
            assert_int_equal(unpack_value(&unpacker).integer, 0x41);
        PackValue object = unpack_value(&unpacker);
        assert_true(bytes_is(unpack_key(&unpacker, &object, 1), value < 3 ? "a" : "b"));
        assert_int_equal(unpack_value(&unpacker).integer, value);
    }
    assert_null(unpacker.error);
}

TEST(the_init_runs_through_the_first_chunks)
{
    Bytes batch = make_deflated(JOIN(make_hex("92"), sound_chunks(), make_hex(TYPES)), 31);
    Talk *talk = talk_upgraded("/", nullptr);
    talk_packet(talk, FROM_CLIENT, make_hex("92 00 c0"));
    talk_packet(talk, FROM_SERVER, make_hex(WORLD));
    talk_packet(talk, FROM_SERVER, batch);
    talk_packet(talk, FROM_SERVER,
                make_hex("93  93 22 91 82 a163 93000000 a169 07 03  92 25 91 82 a163 93000000 "
                         "a2726d c3  92 63 c0"));
    talk_frame(talk, FROM_SERVER, 0x81, LITERAL("hello"));
    Trace *trace = trace_of(talk);
    assert_protocol(trace, "hytopia");
    assert_codes(trace, "");
    const Connection *connection = trace_connection(trace);
    assert_int_equal(connection->init.state, INIT_COMPLETE);
    assert_int_equal(connection->init.bytes, make_hex(WORLD).size + batch.size);
    assert_int_equal(tally_of(connection, "chunks").count, 2);
    assert_int_equal(tally_of(connection, "block-types").bytes, make_hex(TYPES).size);
    assert_int_equal(tally_of(connection, "sync-request").count, 1);
    assert_int_equal(tally_of(connection, "unknown").count, 1);
    assert_int_equal(trace->maps, 1);
}

TEST(what_is_not_the_engines_shape_is_a_bad_packet)
{
    static const char *const packets[] = {
        "c1",
        "01",
        "91 26",
        "94 26 90 01 01",
        "92 ff 90",
        "93 26 90 a0",
        "92 26 91",
        "92 26 90 00",
        "92 92 26 90 01",
        "92 26 d47210 90",
        "92 26 d47240 91 01",
        "92 25 80",
        "92 25 91 01",
        "92 25 91 80",
        "92 25 91 81 a163 92 0000",
        "92 25 91 82 a163 93000000 a162 01",
        "92 25 91 82 a163 93000000 a172 a0",
        "92 25 dd ffffffff",
        "92 22 91 81 a169 01",
        "92 23 91 81 a16e a0",
        "1f8b 0800",
        "1f8b 0900 0000 0000 0000",
    };
    for (size_t i = 0; i < COUNT_OF(packets); i++)
        assert_codes(after_world(make_hex(packets[i])), "hytopia.bad-packet");
    assert_codes(after_world(JOIN(make_deflated(make_hex(WORLD), 31), make_zeros(1))),
                 "hytopia.bad-packet");
    assert_codes(after_world(chunks_message("93000000", "a0", "c0")), "hytopia.bad-packet");
    assert_codes(after_world(chunks_message("93000000", "07", "92 00 c3")), "hytopia.bad-packet");
}

TEST(chunks_and_blocks_follow_the_rules_of_maps)
{
    assert_codes(after_world(chunks_message("93000000", "ccff", "d40000")), "");
    assert_codes(after_world(chunks_message("93000000", "cd0100", "90")), "map.block-id-range");
    assert_codes(after_world(chunks_message("93000001", "07", "90")), "map.bad-structure");
    assert_codes(after_world(chunks_message("93000000", "07", "91 00")), "map.bad-structure");
    assert_codes(after_world(make_hex("92 25 91 82 a163 93000000 a162 91 01")),
                 "map.bad-structure");
    assert_codes(after_world(make_hex("92 22 91 83 a163 93000000 a169 cd012c a172 18")),
                 "map.block-id-range map.bad-structure");
    assert_codes(after_world(make_hex("92 23 91 81 a169 cd012c")), "map.block-id-range");
    assert_codes(
        after_world(JOIN(make_hex("92"), make_hex(TYPES), chunks_message("93000000", "08", "90"))),
        "map.undefined-block-type");
}

TEST(block_types_that_were_not_captured_are_not_missed)
{
    Talk *talk = talk_upgraded("/", nullptr);
    talk_packet(talk, FROM_SERVER, make_hex(TYPES));
    size_t lost = talk->segments.count;
    talk_packet(talk, FROM_SERVER, make_hex("93 23 91 82 a169 08 a16e a178 01"));
    for (int tick = 0; tick < 4; tick++)
        talk_packet(talk, FROM_SERVER, make_hex("93 26 90 02"));
    talk_packet(talk, FROM_SERVER, chunks_message("93000000", "08", "90"));
    talk_close(talk);
    Trace *trace = trace_of(talk_without(talk, lost, 1));
    assert_int_equal(trace->maps, 1);
    assert_int_equal(trace->faults, 0);
}

TEST(a_packet_of_faulty_messages_gives_few_findings)
{
    Trace *trace =
        after_world(JOIN(make_hex("dc 1000"), make_repeated(make_hex("92 25 c0"), 4096)));
    assert_int_equal(trace->faults, 16);
    assert_int_equal(tally_of(trace_connection(trace), "chunks").count, 4096);
}

TEST(nesting_stops_past_64)
{
    assert_codes(
        after_world(JOIN(make_hex("92 29"), make_repeated(make_hex("91"), 63), make_hex("c0"))),
        "");
    Trace *trace =
        after_world(JOIN(make_hex("92 29"), make_repeated(make_hex("91"), 64), make_hex("c0")));
    assert_codes(trace, "limit.nesting");
    assert_true(trace_connection(trace)->missing);
}

static bool claims(const char *first, const char *second, bool raw)
{
    Packet packets[] = {{make_hex(first)}, {make_hex(second)}};
    return protocol_hytopia.probe(&(Evidence){packets, raw ? 1 : 2, NO_BYTES, true, raw});
}

TEST(other_messagepack_is_not_claimed)
{
    assert_false(claims("93 01 a3666f6f 90", "93 02 01 c0", false));
    assert_false(claims("92 25 91 81 a178 01", "92 26 90", false));
    assert_false(claims("93 26 90 01", "82 a161 01 a162 02", false));
    assert_false(claims("81 a163 93000000", "", true));
    assert_true(claims("93 26 90 01", "93 21 90 02", false));
    assert_true(claims("93 25 91 82 a163 93000000 a162 dc10", "", false));
    assert_true(claims("92 00 c0", "", true));
    assert_true(claims("93 25 91", "", true));
}

TEST(a_packet_or_its_payload_is_a_map_too)
{
    Bytes payload = bytes_skip(bytes_head(sound_chunks(), sound_chunks().size - 1), 2);
    assert_true(maps_says(maps_file(payload), "hytopia-wire, 1 blocks"));
    assert_map_codes(maps_file(JOIN(payload, make_zeros(1))), "hytopia.bad-packet");
    assert_map_codes(maps_traffic(sound_chunks()), "");
    assert_null(maps_file(sound_chunks()));
    assert_map_codes(maps_as(make_hex(WORLD), &format_wire), "map.bad-structure");
    Map *world = maps_world(2000, true);
    for (int bits = 0; bits < 16; bits++) {
        MapStyle style = {bits & 1 ? CODEC_GZIP : CODEC_NONE, .records = bits & 2,
                          .reversed_keys = bits & 4, .roomy = bits & 8};
        Bytes packet = maps_encode(world, &format_wire, style);
        Map *map = maps_as(packet, &format_wire);
        assert_map_codes(map, "");
        assert_true(maps_same_content(map, world));
        assert_string_equal(map_block_name(map, 64), "kind 64");
        assert_true(protocol_hytopia.frames(&(Packet){packet}));
        assert_false(protocol_hytopia.frames(&(Packet){bytes_head(packet, packet.size - 1)}));
    }
}

static void add_offset(void *text, const Message *message)
{
    buffer_printf(text, "%s@%u ", message->type->name, message->offset);
}

static const char *field_tree(Bytes packet, uint32_t offset)
{
    Fields fields = {};
    Buffer *text = arena_buffer();
    protocol_hytopia.describe(&(Packet){packet}, offset, &fields, arena_buffer());
    FOR_EACH (field, fields.list)
        buffer_printf(text, "%u:%.*s/%zu%s%s ", field->depth, PRINT_BYTES(field->name),
                      field->bytes.size, field->word ? "=" : "", field->word ? field->word : "");
    free(fields.list.items);
    return buffer_text(text);
}

TEST(the_view_gets_messages_and_their_fields)
{
    Bytes packet = make_deflated(
        make_hex("92  92 26 d47240 92 a169 a16c c0 c2  92 23 91 40 ca3fc00000 d40000"), 31);
    Buffer *walked = arena_buffer();
    protocol_hytopia.walk(&(Packet){packet}, add_offset, walked);
    assert_string_equal(buffer_text(walked), "entities@1 block-types@13 ");
    assert_string_equal(field_tree(packet, 13),
                        "0:block-types/12 1:id/1 1:payload/10 2:item/9 3:i/5=id 3:l/3=undefined ");
    assert_non_null(strstr(field_tree(sound_chunks(), 0), "3:b/4099=block ids 3:r/5"));
    assert_non_null(
        strstr(field_tree(make_hex("92 29 92 a161"), 0), "0:ui/5=it ends inside a value 1:id/1"));
}

SUITE(CASE(every_kind_of_value_is_read), CASE(a_record_id_is_an_integer_until_it_is_defined),
      CASE(the_init_runs_through_the_first_chunks),
      CASE(what_is_not_the_engines_shape_is_a_bad_packet),
      CASE(chunks_and_blocks_follow_the_rules_of_maps),
      CASE(block_types_that_were_not_captured_are_not_missed),
      CASE(a_packet_of_faulty_messages_gives_few_findings), CASE(nesting_stops_past_64),
      CASE(other_messagepack_is_not_claimed), CASE(a_packet_or_its_payload_is_a_map_too),
      CASE(the_view_gets_messages_and_their_fields))
