/* Each limit on a map, at it and past it. */
#include "dissect/base/limits.h"
#include "tests/support/maps.h"
#include "tests/support/suite.h"

static void assert_limit(const Map *at, const Map *past, const char *code)
{
    assert_false(at->over_limit);
    assert_false(map_has_errors(at));
    assert_true(past->over_limit);
    assert_false(map_has_errors(past));
    assert_true(maps_says(past, code));
}

static Map *empty_chunks(size_t count)
{
    Buffer *file = arena_buffer();
    buffer_add_text(file, "MCB1");
    buffer_add_le(file, count, 4);
    for (size_t x = 0; x < count; x++) {
        buffer_add_le(file, x, 8);
        buffer_add_le(file, 0, 8);
    }
    return maps_file(buffer_bytes(file));
}

TEST(chunks)
{
    assert_limit(empty_chunks(LIMIT_MAP_CHUNKS), empty_chunks(LIMIT_MAP_CHUNKS + 1), "limit.map");
}

/* A tower takes a slice for each block. */
static bool tower_is_over_limit(size_t blocks)
{
    Buffer *file = arena_buffer();
    buffer_add_text(file, "{\"blocks\":{");
    for (size_t y = 0; y < blocks; y++)
        buffer_printf(file, "\"0,%zu,0\":1%s", y, y + 1 < blocks ? "," : "}}");
    Map *map = maps_file(buffer_bytes(file));
    assert_int_equal(map->voxels.blocks, LIMIT_MAP_SLICES);
    assert_false(map_has_errors(map));
    bool over_limit = map->over_limit;
    arena_clear();
    return over_limit;
}

TEST(slices)
{
    assert_false(tower_is_over_limit(LIMIT_MAP_SLICES));
    assert_true(tower_is_over_limit(LIMIT_MAP_SLICES + 1));
}

static Bytes empty_mcb1()
{
    return LITERAL("MCB1\0\0\0\0");
}

static Map *gzipped(int layers)
{
    Bytes bytes = empty_mcb1();
    while (layers-- > 0)
        bytes = make_deflated(bytes, 31);
    return maps_as(bytes, &format_mcb1);
}

TEST(layers)
{
    assert_limit(gzipped(LIMIT_MAP_LAYERS), gzipped(LIMIT_MAP_LAYERS + 1), "limit.nesting");
}

static Map *with_extra(Bytes value)
{
    return maps_file(JOIN(maps_json("{'blocks':{'0,0,0':1},'extra':{'x':"), value, LITERAL("}}")));
}

static Map *nested(size_t depth)
{
    return with_extra(
        JOIN(make_repeated(LITERAL("["), depth - 2), make_repeated(LITERAL("]"), depth - 2)));
}

TEST(nesting)
{
    assert_limit(nested(LIMIT_NESTING), nested(LIMIT_NESTING + 1), "limit.nesting");
}

/* The root, `extra` and its list are values too. */
static bool values_are_over_limit(size_t count)
{
    Map *map = with_extra(
        JOIN(LITERAL("[null"), make_repeated(LITERAL(",null"), count - 4), LITERAL("]")));
    assert_false(map_has_errors(map));
    return map->over_limit;
}

TEST(json_values)
{
    assert_false(values_are_over_limit(LIMIT_JSON_NODES));
    assert_true(values_are_over_limit(LIMIT_JSON_NODES + 1));
}

static Map *column_of(size_t tiles)
{
    return maps_file(JOIN(maps_json("{'mpw':1,'mph':%zu,'typeMap':['PLIN'],'map':[[0", tiles),
                          make_repeated(LITERAL(",0"), tiles - 1), LITERAL("]]}")));
}

TEST(tiles)
{
    assert_limit(column_of(LIMIT_MAP_TILES), column_of(LIMIT_MAP_TILES + 1), "limit.map");
}

static Map *with_codes(size_t count)
{
    Buffer *units = arena_buffer();
    for (size_t i = 1; i < count; i++)
        buffer_printf(units, "%s[%zu,'U%zu',0,0,0,0,0,0,0]", i > 1 ? "," : "", i, i);
    return maps_file(maps_json("{'mpw':1,'mph':1,'typeMap':['PLIN'],'map':[[0]],'units':[%s]}",
                               buffer_text(units)));
}

TEST(type_codes)
{
    assert_limit(with_codes(LIMIT_TILE_CODES), with_codes(LIMIT_TILE_CODES + 1), "limit.map");
}

static Map *index_of_size(size_t size)
{
    return maps_file(JOIN(LITERAL("0:INFT:INFT"), make_repeated(LITERAL("\n"), size - 11)));
}

TEST(index_bytes)
{
    assert_limit(index_of_size(LIMIT_INDEX_BYTES), index_of_size(LIMIT_INDEX_BYTES + 1),
                 "limit.map");
}

/* An empty map, and then zeros up to 1 GiB and `more`. As gzip, each piece is a member. */
static Map *gibibyte(size_t more, Codec codec)
{
    Bytes head = maps_compress(JOIN(empty_mcb1(), make_zeros(MIB - 8 + more)), codec);
    Bytes piece = maps_compress(make_zeros(MIB), codec);
    MapReader *reader = map_reader_new((MapOptions){}, CODEC_NONE);
    for (size_t i = 0; i < LIMIT_PAYLOAD_BYTES / MIB; i++)
        map_reader_feed(reader, i ? piece : head);
    return maps_keep(map_reader_finish(reader));
}

TEST(payload_bytes)
{
    assert_limit(gibibyte(0, CODEC_NONE), gibibyte(1, CODEC_NONE), "limit.payload");
    assert_limit(gibibyte(0, CODEC_GZIP), gibibyte(1, CODEC_GZIP), "limit.payload");
}

static Map *with_allowance(uint64_t left)
{
    Bytes bytes = make_deflated(JOIN(empty_mcb1(), make_zeros(MIB)), 31);
    return maps_keep(map_read(bytes, (MapOptions){.allowance = &(Allowance){.left = left}}));
}

TEST(inflation_of_a_run)
{
    assert_limit(with_allowance(2 * MIB), with_allowance(MIB / 2), "limit.inflation");
}

/* `start` and `end` with `filler` between them, as 1000 bytes that inflate to the limit and `more`.
 */
static Map *bomb(Bytes start, uint8_t filler, Bytes end, size_t more, const MapFormat *format)
{
    const size_t size = 1000;
    Buffer *content = arena_buffer();
    buffer_add(content, start);
    buffer_fill(content, filler,
                LIMIT_MAP_PARSED_BYTES + size * LIMIT_INFLATION + more - start.size - end.size);
    buffer_add(content, end);
    Bytes packed = maps_compress(buffer_bytes(content), CODEC_BROTLI);
    assert_in_range(packed.size, 1, size);
    MapReader *reader = map_reader_new((MapOptions){format, .is_file = true}, CODEC_BROTLI);
    map_reader_feed(reader, JOIN(packed, make_zeros(size - packed.size)));
    return maps_keep(map_reader_finish(reader));
}

TEST(parsed_bytes)
{
    Bytes start = maps_json("{'blocks':{'0,0,0':1},'note':'"), end = maps_json("'}");
    assert_limit(bomb(start, 'a', end, 0, nullptr), bomb(start, 'a', end, 1, nullptr),
                 "times its size");
    assert_false(bomb(make_hex("92 25 90"), 0, NO_BYTES, 0, &format_wire)->over_limit);
    assert_true(
        maps_says(bomb(make_hex("92 25 90"), 0, NO_BYTES, 1, &format_wire), "times its size"));
}

TEST(tiny_packets_buy_few_trials_of_brotli)
{
    Bytes tiny = maps_compress(make_zeros(4 * MIB), CODEC_BROTLI);
    MapTrials trials = {};
    MapOptions options = {.trials = &trials};
    for (int i = 0; i < 2000; i++)
        assert_null(map_read(tiny, options));
    assert_in_range(trials.misses, 1, 8 + 2000 * tiny.size / KIB);
    Bytes real =
        maps_encode(maps_world(2000, false), &format_chunks_json, (MapStyle){CODEC_BROTLI});
    assert_map_codes(maps_keep(map_read(real, options)), "");
}

TEST(each_download_buys_a_trial_of_brotli)
{
    MapOptions options = {.is_download = true, .trials = &(MapTrials){}};
    for (int i = 0; i < 100; i++)
        assert_null(map_read(LITERAL("a short answer, and no map"), options));
    Bytes small = maps_encode(maps_world(3, false), &format_chunks_json, (MapStyle){CODEC_BROTLI});
    assert_in_range(small.size, 1, KIB / 2);
    assert_map_codes(maps_keep(map_read(small, options)), "");
}

SUITE(CASE(chunks), CASE(slices), CASE(layers), CASE(nesting), CASE(json_values), CASE(tiles),
      CASE(type_codes), CASE(index_bytes), CASE(payload_bytes), CASE(inflation_of_a_run),
      CASE(parsed_bytes), CASE(tiny_packets_buy_few_trials_of_brotli),
      CASE(each_download_buys_a_trial_of_brotli))
