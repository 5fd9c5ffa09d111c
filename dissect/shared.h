/* What the connections of one dissector share. Private to dissect/. */
#pragma once

#include "dissect/dissector.h"

typedef struct Flows Flows;
typedef struct Fragments Fragments;
typedef struct PixelChecker PixelChecker;

struct Dissector {
    DissectOptions options;
    Sink sink;
    Allowance allowance;
    Flows *flows;
    Fragments *fragments;
    PixelChecker *pixel_checker;
    Keylog *keylog;
    uint32_t connections;
    bool started;
    Nanos start_time;
    Stamp now;
    bool told_of_link, told_of_quic, told_of_snap;
};

static inline void dissector_advance(Dissector *dissector, Stamp stamp)
{
    if (!dissector->started)
        dissector->start_time = stamp.time;
    dissector->started = true;
    dissector->now = stamp;
}
