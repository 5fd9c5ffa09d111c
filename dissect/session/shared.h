/* What the connections of one dissector share. Private to dissect/. */
#pragma once

#include "dissect/base/conveyor.h"
#include "dissect/session/dissector.h"

struct Dissector {
    /* These change only while the conveyor is settled. */
    DissectOptions options;
    Sink sink;
    Conveyor *conveyor;
    Account *account; /* whose content is the sessions' */
    bool started;
    Nanos start_time;
    bool untimed; /* the time of `now` is only a guess */
    uint32_t clock_steps;

    /* The transports' own. */
    alignas(CACHE_LINE_BYTES) Stamp now;
    Allowance loan;
    Slots transport_states;
    Keylog *keylog;
    uint32_t connections;
    size_t open_sessions;
    bool told_of_crowding;

    /* The sessions' own. */
    alignas(CACHE_LINE_BYTES) Allowance allowance;
    Slots protocol_states;
    MessageNames names;
};
