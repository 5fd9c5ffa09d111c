/* Stands between the dissector and a command's sink, and works out the Outcome.
 *
 * Other servers' broken traffic must not fail a game's check, so beside a game its errors and
 * warnings become notes. Until it is known whether there is a game, they are held back.
 */
#pragma once

#include "analyzer/input/outcome.h"
#include "dissect/records/sink.h"

typedef struct {
    Sink sink;
    Account *account;
    Outcome outcome;
    ARRAY(Finding) held;
    uint64_t foreign_by_code[FINDING_COUNT];
    Connection *latest; /* that sent a packet */
} Referee;

/* A sink that is followed by `referee->sink`. */
Sink referee_sink(Referee *referee);

/* Call at the end of the input, or before freeing the referee, while the account is there. */
void referee_finish(Referee *referee);
