/* Recognition, layers of compression, and pieces. */
#include <zstd.h>

#include "tests/support/maps.h"
#include "tests/support/suite.h"

static const MapFormat *const file_formats[] = {&format_hytopia_map, &format_chunks_json,
                                                &format_mcb1, &format_varint, &format_hytchunk};

static bool keeps_rotations(const MapFormat *format)
{
    return format != &format_mcb1 && format != &format_chunks_json;
}

static Bytes small_map()
{
    return maps_json("{'blockTypes':[{'id':1,'name':'stone'}],'blocks':{'0,0,0':1,'-1,2,3':1}}");
}

static MapStyle random_style(const MapFormat *format)
{
    static const Codec codecs[] = {CODEC_NONE, CODEC_GZIP, CODEC_BROTLI};
    uint32_t bits = dice_below(16);
    MapStyle style = {codecs[dice_below(3)], .keyed_cells = bits & 1, .records = bits & 2,
                      .reversed_keys = bits & 4, .roomy = bits & 8};
    style.envelope = dice_below(3);
    style.codec = map_format_has_codec(format, style.codec) ? style.codec : CODEC_NONE;
    return style;
}

TEST(every_style_reads_back_the_same_in_any_pieces)
{
    for (size_t round = 0; round < 60; round++) {
        const MapFormat *format = file_formats[round % COUNT_OF(file_formats)];
        Map *world = maps_world(round % 4 ? 300 : 9000, keeps_rotations(format));
        Bytes bytes = maps_encode(world, format, random_style(format));
        Map *whole = maps_file(bytes);
        assert_map_codes(whole, "");
        assert_ptr_equal(whole->format, format);
        assert_true(maps_same_content(whole, world));
        assert_int_equal(whole->wire_bytes, bytes.size);
        Map *pieces = maps_in_pieces(bytes, CODEC_NONE, 1 + dice_below(round % 2 ? 7 : 3000));
        assert_string_equal(maps_summary(pieces), maps_summary(whole));
        assert_true(maps_same_content(pieces, world));
        arena_clear();
    }
}

TEST(no_cut_file_passes)
{
    Map *world = maps_world(12, false);
    for (size_t round = 0; round < 20; round++) {
        const MapFormat *format = file_formats[round % COUNT_OF(file_formats)];
        Bytes bytes = maps_encode(world, format, random_style(format));
        for (size_t size = 1; size < bytes.size; size += size < 40 ? 1 : 1 + bytes.size / 30) {
            Map *guessed = maps_file(bytes_head(bytes, size));
            assert_true(!guessed || map_has_errors(guessed));
            assert_true(map_has_errors(maps_as(bytes_head(bytes, size), format)));
        }
        assert_true(map_has_errors(maps_file(bytes_head(bytes, bytes.size - 1))));
    }
}

TEST(the_chunks_take_up_the_innermost_layer)
{
    Map *map = maps_file(maps_encode(maps_world(500, false), &format_mcb1, (MapStyle){}));
    uint64_t bytes = 0;
    for (size_t i = 0; i < map->voxels.chunks.count; i++)
        bytes += voxels_chunk_at(&map->voxels, i)->bytes;
    assert_int_equal(bytes, map->wire_bytes - 8);
}

static Bytes make_zstd(Bytes bytes)
{
    Buffer *out = arena_buffer();
    size_t room = ZSTD_compressBound(bytes.size);
    out->size = ZSTD_compress(buffer_room(out, room), room, bytes.data, bytes.size, 1);
    return buffer_bytes(out);
}

TEST(layers_are_found_by_magic_and_by_trial)
{
    Bytes brotli = maps_compress(small_map(), CODEC_BROTLI), zstd = make_zstd(brotli);
    Bytes gzip = make_deflated(zstd, 31);
    assert_string_equal(maps_summary(maps_traffic(gzip)),
                        phrase("hytopia-map, 2 blocks, gzip %zu, zstd %zu, Brotli %zu, JSON %zu",
                               gzip.size, zstd.size, brotli.size, small_map().size)
                            .text);
}

TEST(utf16_and_a_byte_order_mark_are_read)
{
    Buffer *wide = arena_buffer();
    buffer_add_le(wide, 0xfeff, 2);
    Bytes text = small_map();
    for (size_t i = 0; i < text.size; i++)
        buffer_add_le(wide, text.data[i], 2);
    assert_map_codes(maps_file(buffer_bytes(wide)), "");
    assert_map_codes(maps_file(JOIN(LITERAL("\xef\xbb\xbf\r\n"), text)), "");
}

TEST(http_deflate_may_lack_its_header)
{
    assert_true(
        maps_says(maps_in_pieces(make_deflated(small_map(), 15), CODEC_ZLIB, 5), "2 blocks, zlib"));
    assert_true(maps_says(maps_in_pieces(make_deflated(small_map(), -15), CODEC_ZLIB, 5),
                          "2 blocks, deflate"));
}

TEST(gzip_members_join_and_other_bytes_trail)
{
    Bytes first = make_deflated(bytes_head(small_map(), 30), 31);
    Bytes second = make_deflated(bytes_skip(small_map(), 30), 31);
    assert_map_codes(maps_file(JOIN(first, second)), "");
    assert_true(
        maps_says(maps_file(JOIN(first, second, LITERAL("ab"))), "2 bytes after the gzip stream"));
}

TEST(damaged_compression_is_one_fault)
{
    Bytes gzip = make_deflated(small_map(), 31);
    assert_map_codes(maps_file(make_flipped(gzip, gzip.size - 6, 1)), "map.bad-compression");
    assert_map_codes(maps_file(bytes_head(gzip, gzip.size - 12)), "map.bad-compression");
    Bytes brotli = maps_encode(maps_world(3000, false), &format_chunks_json,
                               (MapStyle){CODEC_BROTLI, .keyed_cells = true});
    assert_map_codes(maps_traffic(bytes_head(brotli, brotli.size * 3 / 4)), "map.bad-compression");
}

TEST(other_programs_data_is_no_map)
{
    static const char *const texts[] = {
        "<!DOCTYPE html><title>404</title>",
        "{'ok':true,'blocks':[{'type':'section','text':'hi'}]}",
        "{'blocks':{'a1':{'type':'paragraph'}}}",
        "{'blockTypes':['paragraph','quote'],'blocks':{'a1':{'type':'quote'}}}",
        "{'blocks':{'1,2,3':'stone'}}",
        "{'blocks':{'1,2,3':4000}}",
        "{'version':1,'chunkSize':1048576,'chunks':['9f86d0','60303a']}",
        "{'version':1,'chunkSize':16,'chunks':['9f86d0']}",
        "{'version':3,'chunkSize':32,'chunks':[{'origin':[0,0,0],'blocks':[1]}]}",
        "{'version':'1.0.0','algorithm':'gzip','data':'AAAA'}",
        "{'typeMap':['int','string'],'map':'x'}",
        "{'blocks': oops",
        "12:30:45",
        "1:hello:world",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_map_codes(maps_traffic(maps_json("%s", texts[i])), "no map");
        assert_map_codes(maps_traffic(maps_compress(maps_json("%s", texts[i]), CODEC_BROTLI)),
                         "no map");
    }
    for (size_t i = 0; i < 3000; i++)
        assert_null(maps_file(dice_bytes(1 + dice_below(300))));
}

TEST(a_reader_says_when_the_bytes_are_no_map)
{
    MapReader *reader = map_reader_new((MapOptions){}, CODEC_NONE);
    assert_true(map_reader_feed(reader, LITERAL("<html>")));
    assert_false(map_reader_feed(reader, make_repeated(LITERAL("<p>text</p>"), 9000)));
    assert_null(map_reader_finish(reader));
}

TEST(a_long_data_string_may_come_first)
{
    Bytes bytes = maps_encode(maps_world(40000, true), &format_varint, (MapStyle){});
    const uint8_t *data = memmem(bytes.data, bytes.size, "\"data\"", 6);
    assert_non_null(data);
    Bytes moved = JOIN(LITERAL("{"),
                       bytes_skip(bytes_head(bytes, bytes.size - 1), (size_t)(data - bytes.data)),
                       maps_json(",'version':'1.0.0','algorithm':'none'}"));
    assert_map_codes(maps_traffic(moved), "");
}

TEST(a_forced_format_says_what_is_wrong)
{
    Bytes page = LITERAL("<!DOCTYPE html><title>404</title>");
    assert_true(maps_says(maps_as(page, &format_mcb1), "does not start with 'MCB1'"));
    assert_true(maps_says(maps_as(page, &format_hytchunk), "does not start with 'HYTCHUNK'"));
    assert_true(maps_says(maps_as(page, &format_chunks_json), "map.bad-json x1: line 1, column 1"));
    for (const MapFormat *const *format = map_formats; *format; format++) {
        assert_true(map_has_errors(maps_as(LITERAL("{}"), *format)));
        assert_ptr_equal(map_format_by_name(bytes_of_text((*format)->name)), *format);
    }
    assert_null(map_format_by_name(LITERAL("hytopia")));
}

TEST(a_file_that_breaks_before_its_keys_is_still_named)
{
    Bytes early = maps_json("{'A':{'width':NaN,'typemap':[]}}");
    assert_true(maps_says(maps_file(early),
                          "cwt-map, 0 blocks, JSON 32; map.bad-json x1: line 1, column 15"));
    assert_null(maps_traffic(early));
    assert_map_codes(maps_file(JOIN(LITERAL("// level 1\n"), small_map())), "map.bad-json");
    assert_null(maps_file(LITERAL("// level 1\n{}")));
}

TEST(the_early_chunk_file_is_recognised_and_not_read)
{
    Bytes early = make_hex("ffffffff 02000000  fbffffff 07000000 21000000 0900");
    assert_true(map_is_legacy_chunks(early));
    assert_null(maps_file(early));
    assert_false(map_is_legacy_chunks(make_zeros(100)));
    assert_false(map_is_legacy_chunks(bytes_head(early, 21)));
}

SUITE(CASE(every_style_reads_back_the_same_in_any_pieces), CASE(no_cut_file_passes),
      CASE(the_chunks_take_up_the_innermost_layer), CASE(layers_are_found_by_magic_and_by_trial),
      CASE(utf16_and_a_byte_order_mark_are_read), CASE(http_deflate_may_lack_its_header),
      CASE(gzip_members_join_and_other_bytes_trail), CASE(damaged_compression_is_one_fault),
      CASE(other_programs_data_is_no_map), CASE(a_reader_says_when_the_bytes_are_no_map),
      CASE(a_long_data_string_may_come_first), CASE(a_forced_format_says_what_is_wrong),
      CASE(a_file_that_breaks_before_its_keys_is_still_named),
      CASE(the_early_chunk_file_is_recognised_and_not_read))
