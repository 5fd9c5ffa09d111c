#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/pixels.h"
#include "tests/support/suite.h"

/* A connection whose init has defined sprites 1 to 4, of which 3 and 4 are 2x2 with indices to 2.
 */
static Talk *started()
{
    Talk *talk = talk_upgraded("/player", nullptr);
    talk_packet(talk, FROM_SERVER, game_init());
    return talk;
}

static Trace *after(Direction from, Bytes packet)
{
    Talk *talk = started();
    talk_packet(talk, from, packet);
    return trace_of(talk);
}

static Bytes two_by_two(Encoding encoding, Bytes payload)
{
    return game_sprite(9, 2, 2, encoding, payload, "thing");
}

#define assert_server(packet, codes) assert_codes(after(FROM_SERVER, packet), codes)
#define assert_client(hex, codes) assert_codes(after(FROM_CLIENT, make_hex(hex)), codes)
#define assert_payload(encoding, payload, codes) assert_server(two_by_two(encoding, payload), codes)

TEST(reads_the_fields_of_server_messages)
{
    Trace *trace =
        after(FROM_SERVER, make_hex("06 07 09 02  05 07 4001 c800  07 0500"
                                    " 02 0500 feff 0300 0080 07 0400  03 0500  03 0600 04"));
    assert_codes(trace, "");
    const Message *read = &LAST(trace->messages) - 6;
    assert_true(read[0].layer.id == 7 && read[0].layer.type == 9 && read[0].layer.flags == 2);
    assert_true(read[1].layer.width == 320 && read[1].layer.height == 200 && read[1].offset == 4);
    assert_true(read[2].type->code == SPRITE_IDENTITY && read[2].object.id == 5);
    assert_true(read[3].object.x == -2 && read[3].object.y == 3 && read[3].object.z == INT16_MIN);
    assert_true(read[4].was_present && read[4].object.sprite == 4 && !read[5].was_present);
    assert_true(read[6].type->code == SPRITE_CLEAR_OBJECTS && read[6].size == 1);
}

TEST(reads_the_fields_of_client_messages)
{
    Trace *trace = after(FROM_CLIENT, make_hex("81 0200 6808  82 ffff 0200 03  82 0100 0100"
                                               " 83 02 01  84 ff  85  87  82 0000 0000"));
    assert_codes(trace, "");
    const Message *read = &LAST(trace->messages) - 7;
    assert_int_equal(read[0].content.size, 2);
    assert_true(read[1].numbers[MOUSE_X] == -1 && read[1].numbers[MOUSE_LAYER] == 3);
    assert_true(read[2].numbers[MOUSE_LAYER] == NO_MOUSE_LAYER &&
                read[7].numbers[MOUSE_LAYER] == NO_MOUSE_LAYER);
    assert_true(read[3].numbers[MOUSE_BUTTON] == 2 && read[3].numbers[MOUSE_DOWN] == 1 &&
                read[4].numbers[INPUT_BITS] == 255);
    assert_true(read[5].type->code == SPRITE_PLAYER_READY && trace_connection(trace)->sprites_off);
}

TEST(a_framing_fault_ends_the_packet)
{
    assert_server(make_hex("09  05 00 0000 0000"), "sprite.unknown-type");
    assert_server(make_hex("85"), "sprite.unknown-type");
    assert_client("04", "sprite.unknown-type");
    assert_client("81 0300 6869", "sprite.truncated");
    assert_server(make_hex("08 0900 0100 0100 04 00000000 0000  09"), "sprite.unknown-encoding");
    assert_server(make_hex("01 0900 0100 0100 ffffffff 00"), "sprite.truncated");
    Bytes whole = two_by_two(ENCODING_SNAPPY, game_snappy(make_zeros(16)));
    for (size_t size = 1; size < whole.size; size++)
        assert_server(bytes_head(whole, size), "sprite.truncated");
}

TEST(any_other_fault_ends_only_its_message)
{
    Trace *trace = after(FROM_SERVER, make_hex("04  05 00 0000 0100  06 01 0a 00"
                                               " 02 0100 0000 0000 0000 02 0100"
                                               " 02 0100 0000 0000 0000 01 6300"));
    assert_codes(trace, "sprite.zero-viewport sprite.bad-layer-type sprite.unknown-layer");
    const Finding *last = &LAST(trace->findings);
    assert_true(last->packet == 2 && last->offset == 11 && last->stamp.frame == 7);
    assert_true(trace_says(trace, "sprite 1 'hero'"));
    assert_client("83 01 02  83 01 ff", "sprite.bad-boolean sprite.bad-boolean");
}

TEST(a_sprite_has_from_1_to_2_to_the_26_pixels)
{
    Bytes junk = LITERAL("\xff");
    assert_server(game_sprite(9, 0, 1, ENCODING_SNAPPY, junk, ""), "sprite.zero-size");
    assert_server(game_sprite(9, 8193, 8192, ENCODING_SNAPPY, junk, ""), "sprite.too-large");
    assert_server(game_sprite(9, 65535, 65535, ENCODING_DEFLATE, junk, ""), "sprite.too-large");
    assert_server(game_sprite(9, 8192, 8192, ENCODING_INDEXED,
                              game_indexed(1, make_zeros(LIMIT_SPRITE_PIXELS)), ""),
                  "");
}

TEST(checks_snappy)
{
    assert_payload(ENCODING_SNAPPY, game_snappy(make_zeros(12)), "sprite.size-mismatch");
    assert_payload(ENCODING_SNAPPY, make_hex("ffffffff0f 00"), "sprite.size-mismatch");
    assert_payload(ENCODING_SNAPPY, make_hex("ff"), "sprite.bad-snappy");
    assert_payload(ENCODING_SNAPPY, make_hex("10 00 61 3a 0900"), "sprite.bad-snappy");
    assert_payload(ENCODING_SNAPPY, make_hex("10 00 61 3a 0100"), "");
}

TEST(checks_zlib)
{
    Bytes rgba = make_zeros(16), sound = make_deflated(rgba, 15);
    const Bytes bad[] = {make_deflated(rgba, -15), make_deflated(rgba, 31),
                         make_flipped(sound, sound.size - 1, 1), bytes_head(sound, sound.size - 1),
                         JOIN(make_hex("7820 00000001"), bytes_skip(sound, 2))};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_payload(ENCODING_DEFLATE, bad[i], "sprite.bad-zlib");
    assert_payload(ENCODING_DEFLATE, make_deflated(make_zeros(15), 15), "sprite.size-mismatch");
    assert_payload(ENCODING_DEFLATE, make_deflated(make_zeros(17), 15), "sprite.size-mismatch");
    assert_payload(ENCODING_DEFLATE, JOIN(sound, LITERAL("x")), "sprite.bad-zlib");
}

TEST(checks_palettes)
{
    Bytes plane = LITERAL("\0\1\2\xff"), sound = game_indexed(256, plane);
    assert_payload(ENCODING_INDEXED, sound, "");
    assert_payload(ENCODING_INDEXED, game_indexed(255, plane), "sprite.index-out-of-range");
    assert_payload(ENCODING_INDEXED, bytes_head(sound, 1024), "sprite.palette-truncated");
    assert_payload(ENCODING_INDEXED, bytes_head(sound, 1025), "sprite.bad-zlib");
    assert_payload(ENCODING_INDEXED, game_indexed(1, make_zeros(16)), "sprite.size-mismatch");
}

TEST(checks_swaps)
{
    assert_payload(ENCODING_SWAP, game_swap(4, 256), "");
    assert_payload(ENCODING_SWAP, game_swap(4, 2), "sprite.index-out-of-range");
    assert_payload(ENCODING_SWAP, game_swap(9, 3), "sprite.swap-source-missing");
    assert_payload(ENCODING_SWAP, game_swap(2, 3), "sprite.swap-source-unfit");
    assert_payload(ENCODING_SWAP, bytes_head(game_swap(3, 3), 14), "sprite.palette-truncated");
    assert_payload(ENCODING_SWAP, JOIN(game_swap(3, 3), LITERAL("x")), "sprite.trailing-bytes");
    assert_server(game_sprite(9, 4, 1, ENCODING_SWAP, game_swap(3, 3), ""), "sprite.swap-shape");
    assert_server(game_sprite(9, 2, 3, ENCODING_SWAP, game_swap(3, 3), ""),
                  "sprite.swap-source-unfit");
}

TEST(a_swap_keeps_the_plane_that_it_took)
{
    assert_server(JOIN(game_object(1, 0), game_noise(3, 1, 1, "map"),
                       game_sprite(4, 2, 2, ENCODING_SWAP, game_swap(4, 3), "itself"),
                       two_by_two(ENCODING_SWAP, game_swap(4, 3))),
                  "");
}

TEST(a_swap_of_a_faulty_sprite_is_not_reported_again)
{
    Trace *trace = after(FROM_SERVER, JOIN(two_by_two(ENCODING_INDEXED, LITERAL("\5")),
                                           two_by_two(ENCODING_SWAP, game_swap(9, 1))));
    assert_codes(trace, "sprite.palette-truncated");
    assert_true(LAST(trace->messages).undecodable && !LAST(trace->messages).faulty);
}

TEST(a_remembered_payload_is_checked_again_at_another_size)
{
    Bytes payload = game_snappy(make_zeros(16));
    assert_server(JOIN(two_by_two(ENCODING_SNAPPY, payload),
                       game_sprite(10, 2, 3, ENCODING_SNAPPY, payload, ""),
                       game_sprite(11, 2, 2, ENCODING_DEFLATE, payload, "")),
                  "sprite.size-mismatch sprite.bad-zlib");
}

TEST(checks_labels)
{
    Trace *trace = after(FROM_SERVER, game_noise(9, 1, 1, "caf\xe9\033[2J"));
    assert_codes(trace, "sprite.label-not-utf8");
    assert_true(trace_says(trace, "'caf\\xe9\\x1b[2J'"));

    Bytes a = game_noise(9, 1, 1, "a"), b = game_noise(9, 1, 1, "b");
    assert_server(JOIN(a, a), "");
    assert_server(game_noise(1, 1, 1, "renamed in play"), "");
    assert_server(JOIN(a, b, a), "sprite.id-collision");
    Talk *talk = talk_upgraded("/global", nullptr);
    talk_packet(talk, FROM_SERVER, a);
    talk_packet(talk, FROM_SERVER, b);
    assert_codes(trace_of(talk), "sprite.id-collision");
}

TEST(pixels_may_be_missing_only_after_sprites_off)
{
    Talk *talk = started();
    talk_packet(talk, FROM_SERVER, make_repeated(two_by_two(ENCODING_SWAP, NO_BYTES), 3));
    assert_codes(trace_of(talk), "sprite.pixels-missing");
    talk_packet(talk, FROM_CLIENT, LITERAL("\x87"));
    assert_codes(trace_of(talk), "");
    talk_close(talk);
    assert_codes(trace_of(talk_without(talk, 7, 1)), "capture.gap");
}

TEST(warns_of_packets_over_1_mib)
{
    Bytes full = JOIN(make_repeated(game_object(1, 0), MIB / 12), make_hex("04040404"));
    assert_int_equal(full.size, MIB);
    assert_server(full, "");
    assert_server(JOIN(full, LITERAL("\4")), "sprite.packet-over-1mib");
}

TEST(knows_a_stray_screen_frame)
{
    assert_server(make_zeros(SCREEN_BYTES), "sprite.stray-screen-frame");
    assert_server(make_repeated(LITERAL("\4"), SCREEN_BYTES), "");
}

TEST(debug_sprites_have_tables_of_their_own)
{
    Bytes inner = JOIN(make_hex("02 0100 0000 0000 0000 05 0100"),
                       two_by_two(ENCODING_SWAP, game_swap(3, 3)));
    Trace *trace = after(FROM_CLIENT, JOIN(LITERAL("\x86"), make_le(inner.size, 4), inner));
    assert_codes(trace, "sprite.swap-source-missing");
    assert_int_equal(LAST(trace->findings).offset, 17);
    assert_int_equal(tally_of(trace_connection(trace), "define-object").count, 1);
    assert_client("86 05000000 86 00000000  83 00 02", "sprite.unknown-type sprite.bad-boolean");
}

TEST(counts_waste)
{
    Bytes sprite = game_noise(9, 2, 2, "a"), one = game_object(1, 0), two = game_object(2, 0);
    Trace *trace = after(FROM_SERVER, JOIN(sprite, sprite, game_noise(9, 2, 2, "a"), one, two,
                                           LITERAL("\4"), one, one, game_object(2, 1), two,
                                           make_hex("03 0100"), one, LITERAL("\4\4"), two));
    Waste waste = trace_connection(trace)->waste;
    assert_int_equal(waste.resent_sprite_bytes, sprite.size);
    assert_int_equal(waste.unchanged_object_bytes, 2 * 12);
    assert_int_equal(waste.rebuilt_object_bytes, 12);
}

TEST(expands_pixels)
{
    Bytes rgba = dice_bytes(16);
    Buffer *out = arena_buffer(), *plane = arena_buffer();
    assert_true(
        pixels_decode_rgba(&(SpriteDefinition){1, 2, 2, ENCODING_SNAPPY, game_snappy(rgba)}, out));
    assert_true(bytes_equal(buffer_bytes(out), rgba));
    assert_false(pixels_decode_rgba(
        &(SpriteDefinition){1, 2, 1, ENCODING_DEFLATE, make_deflated(rgba, 15)}, out));
    assert_true(pixels_decode_plane(
        &(SpriteDefinition){1, 2, 1, ENCODING_INDEXED, game_indexed(4, LITERAL("\3\0"))}, plane));
    pixels_apply_palette(buffer_bytes(plane), rgba, out);
    assert_true(bytes_equal(buffer_bytes(out), JOIN(bytes_skip(rgba, 12), bytes_head(rgba, 4))));
    assert_true(
        pixels_decode_rgba(&(SpriteDefinition){1, 2, 1, ENCODING_PICO8, LITERAL("\0\11")}, out));
    assert_true(bytes_equal(buffer_bytes(out), make_hex("00000000 ffec27ff")));
    pixels_decode_screen(JOIN(LITERAL("\x08"), make_zeros(SCREEN_BYTES - 1)), out);
    assert_true(bytes_start_with(buffer_bytes(out), make_hex("ffec27ff 000000ff")));
}

SUITE(CASE(reads_the_fields_of_server_messages), CASE(reads_the_fields_of_client_messages),
      CASE(a_framing_fault_ends_the_packet), CASE(any_other_fault_ends_only_its_message),
      CASE(a_sprite_has_from_1_to_2_to_the_26_pixels), CASE(checks_snappy), CASE(checks_zlib),
      CASE(checks_palettes), CASE(checks_swaps), CASE(a_swap_keeps_the_plane_that_it_took),
      CASE(a_swap_of_a_faulty_sprite_is_not_reported_again),
      CASE(a_remembered_payload_is_checked_again_at_another_size), CASE(checks_labels),
      CASE(pixels_may_be_missing_only_after_sprites_off), CASE(warns_of_packets_over_1_mib),
      CASE(knows_a_stray_screen_frame), CASE(debug_sprites_have_tables_of_their_own),
      CASE(counts_waste), CASE(expands_pixels))
