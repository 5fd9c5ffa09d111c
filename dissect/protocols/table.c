/* The table of protocols. */
#include "dissect/records/protocol.h"

/* clang-format off */
#define PROTOCOLS(X)      \
    X(protocol_sprite_v1) \
    X(protocol_sprite_v0) \
    X(protocol_bitscreen) \
    X(protocol_any_game)  \
    X(protocol_map)       \
    X(protocol_hytopia)
/* clang-format on */

#define DECLARE(name) extern const Protocol name;
PROTOCOLS(DECLARE)

#define ROW(name) &(name),
const Protocol *const protocols[] = {PROTOCOLS(ROW) nullptr};
