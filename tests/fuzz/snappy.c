/* Our check of a Snappy block, against libsnappy's. */
#include "tests/fuzz/target.h"
#include "tests/support/game.h"
#include "tests/support/snappy_peer.h"

static void run(Bytes input)
{
    require(snappy_verdicts_agree(input));
}

static void seed()
{
    add_seed(game_snappy(JOIN(game_init(), make_zeros(900), game_init())));
    add_seed(make_hex("0b 04 6162 01 02 06 0100 07 08000000 f4 0000 62"));
}

const Target target_snappy = {"snappy", run, seed};
