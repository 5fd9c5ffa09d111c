/* The rules of each Hytopia file format, on bytes that no writer of ours made. */
#include <openssl/evp.h>

#include "tests/support/maps.h"
#include "tests/support/suite.h"

static Block voxels_block(const Voxels *voxels, Position at)
{
    return chunk_block(voxels_find(voxels, chunk_origin(at)), cell_of(at));
}

static Map *blocks_map(const char *blocks)
{
    return maps_file(
        maps_json("{'blockTypes':[{'id':1,'name':'a\\u001b'},{'id':255}],'blocks':{%s}}", blocks));
}

TEST(blocks_are_counted_and_bounded)
{
    Map *map =
        blocks_map("'-17,0,5':1, ' 3, -1, 2147483647':{'r':23,'i':255,'x':[1]}, '-16,0,5':1.0");
    assert_map_codes(map, "");
    const Voxels *voxels = &map->voxels;
    assert_int_equal(voxels->blocks, 3);
    assert_int_equal(voxels->filled_chunks, 3);
    assert_int_equal(voxels->rotated, 1);
    assert_int_equal(voxels->histogram[1], 2);
    assert_memory_equal(&voxels->min, (&(Position){-17, -1, 5}), sizeof(Position));
    assert_memory_equal(&voxels->max, (&(Position){3, 0, INT32_MAX}), sizeof(Position));
    assert_int_equal(voxels_block(voxels, (Position){3, -1, INT32_MAX}).rotation, 23);
    assert_int_equal(chunk_distinct_ids(voxels_chunk_at(voxels, 0)), 1);
    assert_string_equal(map_block_name(map, 1), "a\\x1b");
    assert_int_equal(map_plain_bytes(map), 3 * 4096);
}

TEST(each_fault_of_a_block_has_its_code)
{
    static const char *const cases[][2] = {
        {"'0,0,0':256", "map.block-id-range"},
        {"'0,0,0':-1", "map.block-id-range"},
        {"'0,0,0':0", "map.air-block"},
        {"'0,0,0':2", "map.undefined-block-type"},
        {"'0,0,0':1,'0,0,0':255", "map.duplicate-block"},
        {"'0,0,0':{'i':1,'r':24}", "map.bad-structure"},
        {"'0,0,0':{'r':2}", "map.bad-structure"},
        {"'0,0,0':1.5", "map.bad-structure"},
        {"'0,0,0':'1'", "map.bad-structure"},
        {"'0,0,0':[1]", "map.bad-structure"},
        {"'0,0':1", "map.bad-structure"},
        {"'0,0,0,0':1", "map.bad-structure"},
        {"'0.5,0,0':1", "map.bad-structure"},
        {"'2147483648,0,0':1", "map.bad-structure"},
        {"'0,0,0':1,", "map.bad-json"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_map_codes(blocks_map(cases[i][0]), cases[i][1]);
    assert_true(
        maps_says(blocks_map("'1,2,3':300,'4,5,6':301"), "x2: the block at 1,2,3 has id 300"));
}

TEST(the_last_of_two_counts)
{
    assert_int_equal(blocks_map("'0,0,0':1,'9,9,9':1,'9,9,9':0")->voxels.max.x, 0);
    Map *map = maps_file(maps_json("{'blocks':{'0,0,0':999},'blocks':{'1,1,1':7}}"));
    assert_map_codes(map, "");
    assert_int_equal(map->voxels.histogram[7], 1);
}

TEST(block_types_are_checked)
{
    assert_map_codes(maps_file(maps_json("{'blockTypes':[{'id':256}],'blocks':{}}")),
                     "map.block-id-range");
    assert_map_codes(maps_file(maps_json("{'blockTypes':[{}],'blocks':{}}")), "map.bad-structure");
    assert_map_codes(maps_file(maps_json("{'blockTypes':7,'blocks':{'0,0,0':1}}")),
                     "map.bad-structure");
    assert_map_codes(maps_file(maps_json("{'blockTypes':[]}")), "");
    assert_map_codes(maps_file(maps_json("{'blockTypes':[],'blocks':[]}")), "map.bad-structure");
}

/* Cells 1 to 3999 are air, then comes `odd` in place of cell 4000, and the rest is air. */
static Map *chunk_map(const char *origin, bool keyed, const char *odd, const char *metadata)
{
    Buffer *cells = arena_buffer();
    for (int cell = 1; cell < CHUNK_CELLS; cell++) {
        if (cell == 4000)
            buffer_add_text(cells, odd);
        else if (keyed)
            buffer_printf(cells, ",\n'%d': 0", cell);
        else
            buffer_add_text(cells, ",0");
    }
    return maps_file(maps_json(
        "{'version':1,'chunkSize':16,'chunks':[{'origin':%s,'blocks':%s7%s%s}],'metadata':{%s}}",
        origin, keyed ? "{'0':" : "[", buffer_text(cells), keyed ? "}" : "]", metadata));
}

#define ORIGIN "{'z':-16,'y':0,'x':32}"

TEST(a_cell_is_x_then_y_then_z)
{
    Map *map = chunk_map(ORIGIN, false, ",9", "'totalBlocks':2,'totalChunks':1");
    assert_map_codes(map, "");
    assert_int_equal(voxels_block(&map->voxels, (Position){32, 10, -1}).id, 9);
    assert_true(maps_same_content(map, chunk_map(ORIGIN, true, ", '4000' : 9e0", "")));
}

TEST(each_fault_of_a_chunk_has_its_code)
{
    static const struct {
        bool keyed;
        const char *odd, *codes;
    } cases[] = {
        {false, "", "map.bad-structure"},
        {false, ",0,0", "map.bad-structure"},
        {false, ",256", "map.block-id-range"},
        {false, ",12345", "map.block-id-range"},
        {false, ",-1", "map.block-id-range"},
        {false, ",null", "map.bad-structure"},
        {false, ",[1,2]", "map.bad-structure"},
        {false, ",01", "map.bad-json"},
        {false, ",,0", "map.bad-json"},
        {false, ",'4000':1", "map.bad-json map.bad-structure"},
        {true, ",'3999':0", "map.bad-structure"},
        {true, ",'4096':0", "map.bad-structure"},
        {true, ",'04000':0", "map.bad-structure"},
        {true, ",'4000':300", "map.block-id-range"},
        {true, ",0", "map.bad-json"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_map_codes(chunk_map(ORIGIN, cases[i].keyed, cases[i].odd, ""), cases[i].codes);
    assert_true(maps_says(chunk_map(ORIGIN, true, ",\n'4000': ?", ""), "line 4001, column 9"));
    assert_true(
        maps_says(chunk_map("{'x':1,'y':0,'z':0}", false, ",0", ""), "not a multiple of 16"));
    assert_true(maps_says(chunk_map("{'x':0,'y':0}", false, ",0", ""), "has no origin"));
    assert_map_codes(chunk_map(ORIGIN, false, ",0", "'totalBlocks':2"), "map.count-mismatch");
    assert_map_codes(chunk_map(ORIGIN, false, ",0", "'totalChunks':'1'"), "map.count-mismatch");
}

TEST(mcb1_has_chunks_in_chunks_and_blocks_in_the_world)
{
    Bytes head = make_hex("4d434231 01000000  ffffffff 00000000 01000000 01000000");
    Bytes block = make_hex("f0ffffff 0f000000 10000000 0700");
    assert_int_equal(
        voxels_block(&maps_file(JOIN(head, block))->voxels, (Position){-16, 15, 16}).id, 7);
    assert_map_codes(maps_file(JOIN(head, block, LITERAL("x"))), "map.trailing-bytes");
    assert_map_codes(maps_file(JOIN(head, make_flipped(block, 4, 0x1f))),
                     "map.block-outside-chunk");
    assert_map_codes(maps_file(JOIN(head, make_flipped(block, 13, 1))), "map.block-id-range");
    assert_map_codes(maps_file(JOIN(make_flipped(head, 19, 0x40), block)), "map.bad-structure");
    assert_true(maps_says(maps_file(head), "after 0 of that chunk's 1 blocks"));
    assert_true(maps_says(maps_file(JOIN(make_flipped(head, 7, 0x80), block)),
                          "after 1 of its 2147483649 chunks"));
}

static Map *varint_map(const char *hex, const char *members)
{
    Bytes data = make_hex(hex);
    char base64[200];
    EVP_EncodeBlock((uint8_t *)base64, data.data, (int)data.size);
    return maps_file(
        maps_json("{'data':'%s','version':'1.0.0','algorithm':'none','blockTypes':[{'id':3}],"
                  "'bounds':{'minX':-5,'minY':0,'minZ':1}%s}",
                  base64, members));
}

TEST(varints_are_deltas_from_the_bounds)
{
    Map *map = varint_map("02000000 0a000006 8001020106", ",'options':{'useDelta':false}");
    assert_map_codes(map, "");
    assert_int_equal(voxels_block(&map->voxels, (Position){0, 0, 1}).id, 3);
    assert_int_equal(voxels_block(&map->voxels, (Position){64, 1, 0}).id, 3);
    map = varint_map("01000000 000000060a", ",'options':{'rotations':true}");
    assert_int_equal(voxels_block(&map->voxels, (Position){-5, 0, 1}).rotation, 5);
}

TEST(each_fault_of_varints_has_its_code)
{
    static const char *const cases[][3] = {
        {"0100", "", "map.truncated"},
        {"02000000 00000006 0280", "", "map.truncated"},
        {"01000000 00000006 00", "", "map.trailing-bytes"},
        {"01000000 8080808010 000006", "", "map.bad-structure"},
        {"01000000 ffffffff0f 000006", "", "map.bad-structure"},
        {"01000000 000000d804", "", "map.block-id-range"},
        {"01000000 00000006", ",'metadata':{'blockCount':2}", "map.count-mismatch"},
        {"01000000 00000006", ",'bounds':null", "map.bad-structure"},
        {"01000000 00000006", ",'version':3", "map.bad-structure"},
        {"01000000 00000006", ",'algorithm':'lzma'", "map.bad-compression"},
        {"01000000 00000006", ",'algorithm':'gzip'", "map.bad-compression"},
        {"01000000 00000006", ",'data':'A!AA'", "map.bad-compression"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_map_codes(varint_map(cases[i][0], cases[i][1]), cases[i][2]);
}

static Map *hytchunk_map(const char *header, const char *metadata, const char *origin,
                         const char *tail)
{
    Bytes json = maps_json("%s", metadata);
    return maps_file(JOIN(LITERAL("HYTCHUNK"), make_hex(header), make_le(json.size, 1), json,
                          make_hex("01"), make_hex(origin), make_zeros(4095), make_hex("09"),
                          make_hex(tail)));
}

TEST(each_fault_of_hytchunk_has_its_code)
{
    const char *rotations = "{'options':{'rotations':true}}";
    Map *map = hytchunk_map("01000000", rotations, "1f2000", "01 ff1f 17");
    assert_map_codes(map, "");
    assert_int_equal(voxels_block(&map->voxels, (Position){-1, 31, 15}).rotation, 23);
    assert_map_codes(hytchunk_map("01000000", "", "000000", ""), "");
    assert_map_codes(hytchunk_map("02000000", "{}", "000000", ""), "map.bad-structure");
    assert_map_codes(hytchunk_map("01000100", "{}", "000000", ""), "map.bad-structure");
    assert_map_codes(hytchunk_map("01030000", "{}", "000000", ""), "map.bad-compression");
    assert_map_codes(hytchunk_map("01000000", "{", "000000", ""), "map.bad-json");
    assert_map_codes(hytchunk_map("01000000", "[]", "000000", ""), "map.bad-structure");
    assert_map_codes(hytchunk_map("01000000", "{}", "020000", ""), "map.bad-structure");
    assert_map_codes(hytchunk_map("01000000", "{}", "808080808000 0000", ""), "map.bad-structure");
    assert_map_codes(hytchunk_map("01000000", "{}", "000000", "00"), "map.trailing-bytes");
    assert_map_codes(hytchunk_map("01000000", rotations, "000000", ""), "map.truncated");
    assert_map_codes(hytchunk_map("01000000", rotations, "000000", "01 8020 01"),
                     "map.bad-structure");
    assert_map_codes(hytchunk_map("01000000", rotations, "000000", "01 00 18"),
                     "map.bad-structure");
}

SUITE(CASE(blocks_are_counted_and_bounded), CASE(each_fault_of_a_block_has_its_code),
      CASE(the_last_of_two_counts), CASE(block_types_are_checked), CASE(a_cell_is_x_then_y_then_z),
      CASE(each_fault_of_a_chunk_has_its_code),
      CASE(mcb1_has_chunks_in_chunks_and_blocks_in_the_world),
      CASE(varints_are_deltas_from_the_bounds), CASE(each_fault_of_varints_has_its_code),
      CASE(each_fault_of_hytchunk_has_its_code))
