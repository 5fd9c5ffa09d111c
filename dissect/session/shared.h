/* What the connections of one dissector share. Private to dissect/. */
#pragma once

#include "dissect/session/dissector.h"

typedef struct Flows Flows;
typedef struct Fragments Fragments;
typedef struct PixelChecker PixelChecker;

struct Dissector {
    DissectOptions options;
    Sink sink;
    Account *account;
    Allowance allowance;
    Flows *flows;
    Fragments *fragments;
    PixelChecker *pixel_checker;
    Keylog *keylog;
    uint32_t connections;
    bool started;
    Nanos start_time;
    Stamp now;
    bool untimed; /* the time of `now` is only a guess */
    uint32_t clock_steps;
    bool told_of_link, told_of_quic, told_of_snap;
};
