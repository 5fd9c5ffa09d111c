#include "analyzer/encode/sprite_messages.h"
#include "analyzer/repack/inventory.h"
#include "analyzer/repack/repack.h"
#include "dissect/protocols/sprite/protocol.h"
#include "tests/support/suite.h"

typedef struct {
    int width, height;
    uint64_t drawing; /* which arrangement of shades */
    uint32_t shades;
    uint32_t tint;
    uint32_t merge; /* this many shades share a colour */
    int cell;       /* the side of a square of one shade */
} Art;

static Buffer packet, repacked;
static Inventory old;
static Repack result;

static uint32_t shade_at(const Art *art, int x, int y)
{
    int cell = GREATER(art->cell, 1), place[] = {x / cell, y / cell};
    return (uint32_t)(hash_bytes(bytes_of(place, sizeof place), art->drawing) % art->shades);
}

static void define(int id, Art art, const char *label)
{
    Buffer rgba = {}, payload = {};
    for (int y = 0; y < art.height; y++)
        for (int x = 0; x < art.width; x++) /* alpha is 0, and colour under it must last */
            buffer_add_le(&rgba, art.tint * 2048 + shade_at(&art, x, y) / GREATER(art.merge, 1), 4);
    encode_snappy(&payload, buffer_bytes(&rgba));
    encode_message(&packet, &(Message){.type = sprite_type(SPRITE_DEFINE_SPRITE),
                                       .sprite = {(uint16_t)id, (uint16_t)art.width,
                                                  (uint16_t)art.height, ENCODING_SNAPPY,
                                                  buffer_bytes(&payload), bytes_of_text(label)}});
    buffer_free(&rgba);
    buffer_free(&payload);
}

static void define_tint(int id, uint64_t drawing, uint32_t tint, uint32_t merge)
{
    define(id, (Art){40, 30, drawing, 16, tint, merge}, "");
}

static void take_stock(Inventory *inventory, const Buffer *bytes)
{
    Error error;
    assert_true(inventory_read(inventory, buffer_bytes(bytes), &protocol_sprite_v1, 1, &error));
}

static bool is_lossless()
{
    Inventory new;
    take_stock(&new, &repacked);
    bool same = inventory_matches(&old, &new, &(Error){});
    inventory_free(&new);
    return same;
}

static bool repack_with(const RepackOptions *options)
{
    inventory_free(&old);
    repack_free(&result);
    take_stock(&old, &packet);
    bool finished = repack_sprites((const Sprite *const *)old.sprites.items, old.sprites.count,
                                   options, &result);
    packet.size = repacked.size = 0;
    for (size_t i = 0; i < result.count; i++)
        buffer_add(&repacked, buffer_bytes(&result.sprites[i].message));
    return finished;
}

static void repack()
{
    assert_true(repack_with(&(RepackOptions){}));
    assert_true(is_lossless());
    assert_true(result.new_bytes <= result.old_bytes);
}

/* The source of each sprite, or "-". */
static void assert_sources(const char *wanted)
{
    Buffer got = {};
    for (size_t i = 0; i < result.count; i++)
        buffer_printf(&got, "%s%s", i ? " " : "",
                      result.sprites[i].source < 0 ? "-"
                                                   : phrase("%d", result.sprites[i].source).text);
    assert_string_equal(buffer_text(&got), wanted);
    buffer_free(&got);
}

TEST(twenty_tints_of_four_maps_are_found_among_313_sprites)
{
    const Art maps[] = {{748, 941, 1, 16, .cell = 7},
                        {748, 941, 2, 5, .cell = 40},
                        {200, 150, 3, 16, .cell = 3},
                        {200, 150, 4, 16, .cell = 3}};
    int id = 1;
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        define(id++, maps[i], "map");
    define(id++, (Art){1708, 1901, 5, 1600, .cell = 29}, "backdrop");
    for (int i = 0; i < 288; i++)
        define(id++, (Art){16, 16, 100 + (uint64_t)i, 6}, "prop");
    for (uint32_t i = 0; i < 20; i++) {
        Art tint = maps[i % 4];
        tint.tint = 1 + i;
        tint.merge = 1 + i / 8;
        define(id++, tint, "");
    }
    repack();
    assert_int_equal(result.count, 313);
    for (size_t i = 0; i < 293; i++)
        assert_int_equal(result.sprites[i].source, -1);
    for (size_t i = 0; i < 20; i++)
        assert_int_equal(result.sprites[293 + i].source, 1 + i % 4);
    assert_int_equal(result.sprites[293].message.size, 81);
    assert_string_equal(result.sprites[293].reason, "a recolouring of 1 'map'");
    assert_int_equal(result.sprites[4].encoding, ENCODING_DEFLATE);
}

TEST(a_chain_goes_on_through_a_merged_tint)
{
    define_tint(1, 1, 0, 1);
    define_tint(2, 1, 1, 4);
    define_tint(1, 2, 0, 1);
    define_tint(3, 1, 2, 1);
    define_tint(4, 1, 3, 2);
    repack();
    assert_sources("- 1 - 2 2");
}

TEST(a_source_that_was_redefined_is_not_used)
{
    define_tint(1, 1, 0, 1);
    define_tint(1, 2, 0, 1);
    define_tint(2, 1, 1, 1);
    define_tint(3, 1, 2, 1);
    define_tint(1, 2, 3, 1);
    repack();
    assert_sources("- - - 2 1");
}

TEST(an_earlier_sprite_carries_the_plane_of_a_finer_one)
{
    define_tint(1, 1, 0, 2);
    define_tint(2, 1, 1, 1);
    repack();
    assert_sources("- 1");
    assert_int_equal(result.sprites[0].colors, 8);
}

TEST(flat_sprites_do_not_take_a_long_palette)
{
    define(1, (Art){40, 30, 1, 200}, "");
    for (uint32_t i = 0; i < 3; i++)
        define(2 + (int)i, (Art){40, 30, 1, 1, i}, "");
    repack();
    assert_sources("- - 2 2");
}

TEST(a_merged_tint_is_found_among_many_of_its_shape)
{
    for (int i = 0; i < 300; i++)
        define_tint(i, (uint64_t)i, 0, 1);
    for (int i = 0; i < 300; i++)
        define_tint(300 + i, (uint64_t)i, 1, 3);
    repack();
    for (int i = 0; i < 300; i++)
        assert_int_equal(result.sprites[300 + i].source, i);
}

TEST(random_inits_stay_whole_and_do_not_grow_when_repacked_again)
{
    for (uint64_t round = 0; round < 60; round++) {
        for (uint64_t i = 0; i < 30; i++) {
            uint32_t dice = (uint32_t)hash_bytes(NO_BYTES, round * 100 + i);
            int side = dice % 3 ? 12 : 2;
            define((int)(dice / 3 % 5),
                   (Art){side, side, dice / 15 % 3, 12, dice / 45 % 4, dice / 180 % 13}, "");
        }
        repack();
        buffer_add(&packet, buffer_bytes(&repacked));
        repack();
    }
}

TEST(swaps_in_the_input_count_against_no_limit)
{
    buffer_add(&packet, game_sprite(1, 1024, 1024, ENCODING_INDEXED,
                                    game_indexed(2, (Bytes){(uint8_t[1 << 20]){1}, 1 << 20}), ""));
    for (int id = 2; id < 5000; id++)
        buffer_add(&packet, game_sprite(id, 1024, 1024, ENCODING_SWAP, game_swap(id - 1, 4), ""));
    repack();
    assert_int_equal(result.unexamined, 0);
    assert_int_equal(result.sprites[4998].message.size, 25);
}

TEST(sprites_without_pixels_are_kept)
{
    buffer_add(&packet, game_sprite(1, 8, 8, ENCODING_INDEXED, NO_BYTES, "bot"));
    buffer_add(&packet, game_sprite(2, 8, 8, ENCODING_DEFLATE, LITERAL("junk"), "bad"));
    assert_true(repack_with(&(RepackOptions){}));
    assert_int_equal(result.new_bytes, result.old_bytes);
    assert_string_equal(result.sprites[0].reason, "kept: it has no pixels");
    assert_string_equal(result.sprites[1].reason, "kept: its pixels cannot be decoded");
}

TEST(changes_of_art_are_advised)
{
    define(1, (Art){128, 96, 1, 16, .cell = 2}, "");
    define(2, (Art){128, 96, 2, 260}, "");
    define(3, (Art){128, 96, 3, 16}, "");
    repack();
    assert_string_equal(result.sprites[0].advice, "an exact 2x upscale of 64x48");
    assert_string_equal(result.sprites[1].advice, "260 colours: with 4 fewer it could be indexed");
    assert_null(result.sprites[2].advice);
}

TEST(the_check_notices_one_wrong_byte_of_a_swap)
{
    define_tint(1, 1, 0, 1);
    define_tint(2, 1, 1, 1);
    repack();
    for (size_t pass = 0; pass < 2; pass++) { /* against Snappy, and then against a swap */
        repacked.data[repacked.size - 4] ^= 1;
        assert_false(is_lossless());
        repacked.data[repacked.size - 4] ^= 1;
        buffer_add(&packet, buffer_bytes(&repacked));
        repack();
    }
}

static bool refuse(void *, double)
{
    return false;
}

TEST(progress_can_cancel)
{
    define_tint(1, 1, 0, 1);
    assert_false(repack_with(&(RepackOptions){.progress = refuse}));
    assert_int_equal(result.count, 0);
}

SUITE(CASE(twenty_tints_of_four_maps_are_found_among_313_sprites),
      CASE(a_chain_goes_on_through_a_merged_tint), CASE(a_source_that_was_redefined_is_not_used),
      CASE(an_earlier_sprite_carries_the_plane_of_a_finer_one),
      CASE(flat_sprites_do_not_take_a_long_palette),
      CASE(a_merged_tint_is_found_among_many_of_its_shape),
      CASE(random_inits_stay_whole_and_do_not_grow_when_repacked_again),
      CASE(swaps_in_the_input_count_against_no_limit), CASE(sprites_without_pixels_are_kept),
      CASE(changes_of_art_are_advised), CASE(the_check_notices_one_wrong_byte_of_a_swap),
      CASE(progress_can_cancel))
