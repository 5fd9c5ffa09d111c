/* Diffs and pictures of maps. */
#include "analyzer/gates/map_diff.h"
#include "analyzer/picture/map_picture.h"
#include "tests/support/maps.h"
#include "tests/support/suite.h"

static const char *changes(const Map *old, const Map *new)
{
    MapDiff diff;
    Error error;
    Buffer *text = arena_buffer();
    if (!map_diff(old, new, &diff, &error))
        buffer_add_text(text, error.text);
    for (size_t part = 0; part < PART_COUNT; part++)
        if (changes_total(diff.parts[part]))
            buffer_printf(text, "+%d -%d ~%d; ", (int)diff.parts[part].added,
                          (int)diff.parts[part].removed, (int)diff.parts[part].changed);
    FOR_EACH (example, diff.examples)
        buffer_printf(text, "%s; ", *example);
    map_diff_free(&diff);
    return buffer_text(text);
}

static Map *blocks(const char *entries)
{
    return maps_file(maps_json("{'blocks':{%s}}", entries));
}

static Map *grid(int width, const char *columns, const char *units)
{
    return maps_file(
        maps_json("{'mpw':%d,'mph':1,'typeMap':['PLIN','SEAS'],'map':[%s],'units':[%s]}", width,
                  columns, units));
}

TEST(blocks_are_added_removed_and_changed)
{
    assert_string_equal(
        changes(blocks("'0,0,0':1,'1,0,0':1,'2,0,0':1,'3,0,0':1"),
                blocks("'0,0,0':1,'1,0,0':2,'2,0,0':{'i':1,'r':4},'-1,0,0':3")),
        "+1 -1 ~2; 1,0,0: block 1 became block 2; 2,0,0: block 1 became block 1 rotation 4; "
        "3,0,0: block 1 removed; -1,0,0: block 3 added; ");
}

TEST(tiles_and_units_are_compared_by_place)
{
    assert_string_equal(
        changes(grid(2, "[0],[0]", "[1,'TANK',0,0,9,9,9,-1,0]"),
                grid(3, "[0],[1],[0]", "[7,'TANK',0,0,9,9,9,-1,1],[1,'INFT',2,0,9,9,9,-1,-1]")),
        "+1 -0 ~1; +1 -0 ~1; tile at 1,0: PLIN became SEAS; tile at 2,0: PLIN added; "
        "unit at 0,0: TANK of player 0 became TANK of player 1; unit at 2,0: INFT of no one "
        "added; ");
    assert_non_null(strstr(changes(grid(1, "[0]", "[1,'TANK',0,0,9,9,9,-1,0]"),
                                   grid(1, "[0]", "[1,'TANK',0,0,5,9,9,-1,0]")),
                           "(hp 5,"));
}

TEST(tables_are_compared_by_type)
{
    assert_string_equal(changes(maps_file(LITERAL("0:INFT:INFT\n1:MECH:INFT")),
                                maps_file(LITERAL("0:TANK:TANK\n2:MECH:INFT"))),
                        "+1 -1 ~1; type INFT: 0:INFT:INFT removed; type MECH: 1:MECH:INFT became "
                        "2:MECH:INFT; type TANK: 0:TANK:TANK added; ");
}

TEST(maps_of_two_kinds_are_not_compared)
{
    assert_string_equal(changes(blocks("'0,0,0':1"), grid(1, "[0]", "")),
                        "cannot compare a voxel map (hytopia-map) with a tile map (cwt-map)");
}

/* As 0xRRGGBBAA. */
static uint32_t pixel(const Image *image, size_t x, size_t y)
{
    return load_u32be(image->rgba.data + 4 * (y * image->width + x));
}

TEST(a_picture_shows_the_top_block_or_one_height)
{
    Map *map = blocks("'-1,40,5':2,'-1,0,5':1,'1,0,6':1");
    Image all = map_picture(map, ALL_HEIGHTS), ground = map_picture(map, 0);
    Image slices = map_chunk_picture(map, voxels_chunk_at(&map->voxels, 0));
    assert_true(all.width == 3 && all.height == 2);
    assert_int_equal(pixel(&all, 0, 0), map_block_color(map, 2) << 8 | 0xff);
    assert_int_equal(pixel(&all, 1, 0), 0);
    assert_int_equal(pixel(&ground, 0, 0), map_block_color(map, 1) << 8 | 0xff);
    assert_int_equal(pixel(&slices, 15, 2 * 17 + 5), pixel(&all, 0, 0));
    image_free(&all);
    image_free(&ground);
    image_free(&slices);
}

TEST(a_picture_has_a_bounded_size)
{
    Image far = map_picture(blocks("'-2147483648,-2147483648,0':1,'2147483647,2147483647,9':1"),
                            ALL_HEIGHTS);
    assert_true(far.width == MOST_PICTURE_EDGE && far.height == 1);
    assert_int_not_equal(pixel(&far, MOST_PICTURE_EDGE - 1, 0), 0);
    image_free(&far);
}

TEST(a_unit_is_drawn_unless_the_client_lacks_it)
{
    Image image = map_picture(
        grid(3, "[0],[0],[0]", "[1,'TANK',0,0,9,9,9,-1,0],[2,'DRGN',1,0,9,9,9,-1,0]"), ALL_HEIGHTS);
    assert_true(image.width == 48 && image.height == 16);
    assert_int_not_equal(pixel(&image, 8, 8), pixel(&image, 40, 8));
    assert_int_equal(pixel(&image, 24, 8), pixel(&image, 40, 8));
    image_free(&image);
}

SUITE(CASE(blocks_are_added_removed_and_changed), CASE(tiles_and_units_are_compared_by_place),
      CASE(tables_are_compared_by_type), CASE(maps_of_two_kinds_are_not_compared),
      CASE(a_picture_shows_the_top_block_or_one_height), CASE(a_picture_has_a_bounded_size),
      CASE(a_unit_is_drawn_unless_the_client_lacks_it))
