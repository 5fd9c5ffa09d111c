/* Checks a Snappy block without expanding it. libsnappy can do that too, but it takes each element
 * alone, and a sprite's empty margins are long runs of one. The tests hold the two to one verdict.
 */
#pragma once

#include "dissect/base/bytes.h"

/* Whether what follows the block's length decodes to `size` bytes. */
bool snappy_block_decodes_to(Bytes block, uint64_t size);
