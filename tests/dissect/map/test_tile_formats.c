#include "dissect/map/tile_codes.h"
#include "tests/support/maps.h"
#include "tests/support/suite.h"

/* Later members replace earlier ones. */
static Map *columns(const char *members)
{
    return maps_file(
        maps_json("{'mpw':3,'mph':2,'typeMap':['PLIN','FRST'],'map':[[0,0],[0,0],[1,0]],"
                  "'prps':[[0,0,1,'CITY',20,-1]],'units':[[0,'TANK',2,1,99,9,70,-1,1]]%s}",
                  members));
}

static const char variant[] =
    "{'width':3,'height':2,'typemap':[{'type':'FRST'},{'type':'PLIN'}],'map':[[1,1,0],[1,1,1]],"
    "'props':[{'id':4,'type':'CITY','x':0,'y':1}],'units':[{'id':9,'type':'TANK','x':2,'y':1,'"
    "owner':1}]}";

static const char *drawn(const Map *map, TileKind kind, const char *code)
{
    TileKey key = {.kind = kind};
    assert_true(tile_code_parse(bytes_of_text(code), &key.code));
    const TileType *type = table_find(&map->tiles.types, &key);
    return type ? type->drawn.text : "absent";
}

TEST(columns_and_rows_give_one_model)
{
    Map *old = columns(""), *new = maps_file(maps_json("{'text':{'map':1},'AW1':%s}", variant));
    assert_map_codes(old, "");
    assert_map_codes(new, "");
    assert_string_equal(tiles_terrain(&old->tiles, 2, 0)->key.code.text, "FRST");
    assert_int_equal(tiles_terrain(&old->tiles, 0, 0)->count, 5);
    assert_int_equal(map_plain_bytes(old), 6 + 2 * 9);
    assert_true(maps_same_content(old, new));
}

TEST(every_variant_is_checked)
{
    Map *map = maps_file(
        maps_json("{'AW1':%s,'AW2':{'width':1,'height':1,'typemap':[],'map':[[0]]}}", variant));
    assert_int_equal(map->tiles.variants, 2);
    assert_int_equal(map->tiles.width, 3);
    assert_true(maps_says(map, "map.index-out-of-range x1: in 'AW2', the tile at 0,0"));
}

TEST(each_fault_has_its_code)
{
    static const char *const cases[][2] = {
        {",'mpw':2", "map.bad-structure"},
        {",'mph':3", "map.bad-structure"},
        {",'mpw':0", "map.bad-structure"},
        {",'mph':'2'", "map.bad-structure"},
        {",'map':{}", "map.bad-structure"},
        {",'map':[[0,0],[0,0],[1,null]]", "map.bad-structure"},
        {",'map':[[0,0],[0,0],[1,2]]", "map.index-out-of-range"},
        {",'map':[[0,0],[0,0],[1,-1]]", "map.index-out-of-range"},
        {",'typeMap':['PLIN',7]", "map.bad-structure"},
        {",'typeMap':['PLIN','FRST','256:SEAS:SEAS']", "map.index-out-of-range"},
        {",'typeMap':['PLIN','PLIN']", "map.duplicate-type"},
        {",'typeMap':['PLIN','FRST','1:SEAS:SEAS']", "map.duplicate-type"},
        {",'typeMap':['1:FRST:FRST','0:MOSS:PLIN']", "map.unknown-type"},
        {",'units':[[0,'TANK',3,1,99,9,70,-1,1]]", "map.off-map"},
        {",'prps':[[0,0,-1,'CITY',20,-1]]", "map.off-map"},
        {",'prps':[[0,0,0,'CITY',20,-1],[0,1,0,'CITY',20,-1]]", "map.duplicate-id"},
        {",'units':[[0,'TANK',0,1]]", "map.bad-structure"},
        {",'units':7", "map.bad-structure"},
        {",", "map.bad-json"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_map_codes(columns(cases[i][0]), cases[i][1]);
}

TEST(a_missing_type_falls_back)
{
    Map *units = maps_file(
        LITERAL("\xef\xbb\xbf\r\n0 : inft:INFT\r\n\r\n1:HOVR:RECN\r2:DRGN:WYRM\n3:HOVR:TANK"));
    assert_map_codes(units, "map.unknown-type map.duplicate-type");
    assert_string_equal(drawn(units, TILE_UNIT, "INFT"), "INFT");
    assert_string_equal(drawn(units, TILE_UNIT, "HOVR"), "RECN");
    assert_string_equal(drawn(units, TILE_UNIT, "DRGN"), "");
    assert_string_equal(drawn(maps_file(LITERAL("0:MOSS:FERN")), TILE_TERRAIN, "MOSS"), "PLIN");
    assert_string_equal(drawn(maps_traffic(LITERAL("0:FORT:CITY")), TILE_PROPERTY, "FORT"), "CITY");
}

TEST(a_bad_line_is_named)
{
    assert_true(
        maps_says(maps_file(LITERAL("0:INFT:INFT\r\n\r\n1:MECH\r\n")), "line 3 is '1:MECH'"));
    assert_true(maps_says(maps_file(LITERAL("My units\n0:INFT:INFT\n")), "line 1 is 'My units'"));
}

TEST(a_table_has_256_entries)
{
    Buffer *text = arena_buffer();
    for (int index = 0; index < 256; index++)
        buffer_printf(text, "%d:U%d:INFT\n", index, index);
    assert_map_codes(maps_file(buffer_bytes(text)), "map.unknown-type");
    buffer_add_text(text, "256:LAST:INFT\n");
    assert_map_codes(maps_file(buffer_bytes(text)), "map.unknown-type map.index-out-of-range");
}

TEST(the_client_may_know_other_codes)
{
    Phrase error;
    TileCodes *codes = tile_codes_parse(LITERAL("hovr, TANK # not INFT\n7:WYRM:TANK\n"), &error);
    Map *map = maps_keep(map_read(LITERAL("0:HOVR:RECN\n1:DRGN:WYRM\n2:INFT:INFT\n"),
                                  (MapOptions){.tile_codes = codes, .is_file = true}));
    tile_codes_free(codes);
    assert_string_equal(drawn(map, TILE_UNIT, "HOVR"), "HOVR");
    assert_string_equal(drawn(map, TILE_UNIT, "DRGN"), "WYRM");
    assert_string_equal(drawn(map, TILE_UNIT, "INFT"), "");
    assert_null(tile_codes_parse(LITERAL("TANK\n<html>"), &error));
    assert_string_equal(error.text, "line 2: '<html>' is not a type code");
    assert_null(tile_codes_parse(LITERAL("\n"), &error));
}

SUITE(CASE(columns_and_rows_give_one_model), CASE(every_variant_is_checked),
      CASE(each_fault_has_its_code), CASE(a_missing_type_falls_back), CASE(a_bad_line_is_named),
      CASE(a_table_has_256_entries), CASE(the_client_may_know_other_codes))
