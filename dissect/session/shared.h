/* What the connections of one dissector share. Private to dissect/. */
#pragma once

#include "dissect/session/dissector.h"

struct Dissector {
    DissectOptions options;
    Sink sink;
    Account *account;
    Allowance allowance;
    Slots states; /* what the layers and the protocols keep for the whole run */
    Keylog *keylog;
    MessageNames names;
    uint32_t connections;
    bool started, told_of_crowding;
    Nanos start_time;
    Stamp now;
    bool untimed; /* the time of `now` is only a guess */
    uint32_t clock_steps;
};
