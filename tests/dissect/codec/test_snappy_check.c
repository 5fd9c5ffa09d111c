#include "tests/support/game.h"
#include "tests/support/snappy_peer.h"
#include "tests/support/suite.h"

TEST(takes_every_kind_of_element)
{
    assert_true(snappy_block_decodes_to(make_hex("00"), 0));
    assert_true(snappy_block_decodes_to(make_hex("0a 04 6162 01 02 06 0100 07 08000000"), 10));
    assert_true(snappy_block_decodes_to(make_hex("03 f0 00 61 f4 0000 62 fc 00000000 63"), 3));
}

TEST(refuses_a_copy_from_nowhere_and_a_cut_element)
{
    assert_false(snappy_block_decodes_to(make_hex("05 00 61 01 02"), 5));
    assert_false(snappy_block_decodes_to(make_hex("05 00 61 01 00"), 5));
    assert_false(snappy_block_decodes_to(make_hex("02 00 61 02 01"), 2));
    assert_false(snappy_block_decodes_to(make_hex("05 00 61 0c 616161"), 5));
    assert_false(snappy_block_decodes_to(make_hex("01 00 61 fc ffffffff"), 1));
}

TEST(counts_a_run_of_any_length)
{
    for (uint64_t count = 1; count < 20; count++) {
        Bytes run = JOIN(make_hex("00 00 61"), make_repeated(make_hex("fe 0100"), count));
        assert_true(snappy_block_decodes_to(run, 1 + 64 * count));
        assert_true(snappy_block_decodes_to(JOIN(run, make_hex("fe 0200 00 62")), 66 + 64 * count));
        assert_false(snappy_block_decodes_to(JOIN(run, make_hex("fe 0140")), 65 + 64 * count));
        assert_false(snappy_block_decodes_to(JOIN(run, make_hex("fe 01")), 65 + 64 * count));
    }
}

TEST(agrees_with_libsnappy_on_damaged_blocks)
{
    for (uint64_t seed = 0; seed < rounds(200); seed++) {
        dice_seed(seed);
        Bytes row = JOIN(dice_bytes(dice_below(90)), make_zeros(dice_below(900)), dice_bytes(5));
        Bytes block = game_snappy(JOIN(row, dice_bytes(9), row, make_repeated(dice_bytes(4), 99)));
        for (size_t at = 0; at < block.size; at++) {
            assert_true(snappy_verdicts_agree(bytes_head(block, at + 1)));
            assert_true(snappy_verdicts_agree(make_flipped(block, at, (uint8_t)dice_below(256))));
        }
    }
}

SUITE(CASE(takes_every_kind_of_element), CASE(refuses_a_copy_from_nowhere_and_a_cut_element),
      CASE(counts_a_run_of_any_length), CASE(agrees_with_libsnappy_on_damaged_blocks))
