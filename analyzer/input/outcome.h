/* What a pass has seen, as far as the exit code depends on it. */
#pragma once

#include "dissect/session/account.h"

typedef struct {
    uint64_t by_code[FINDING_COUNT]; /* without other programs' findings beside a game */
    uint64_t by_severity[3];
    uint64_t connections;
    bool saw_game;
    bool saw_plain;  /* packets of no known game */
    bool missing;    /* some game traffic was not captured or not read */
    Balance balance; /* which says what. These two are set at the end */
} Outcome;
