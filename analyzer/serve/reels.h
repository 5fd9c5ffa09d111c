/* The server's packets of one connection for each path, kept on disk to be played again. */
#pragma once

#include "analyzer/serve/guest.h"
#include "analyzer/store/spool.h"
#include "dissect/records/sink.h"

typedef struct {
    uint64_t position; /* in the spool */
    Nanos time;        /* since the first */
    uint32_t size;
    bool is_text;
} ReelPacket;

typedef struct {
    Connection *connection;
    ARRAY(ReelPacket) packets;
} Reel;

typedef struct {
    Spool spool;
    ARRAY(Reel *) reels;
    double speed; /* 0 for no pauses */
    bool failed;
    Error failure;
} Reels;

bool reels_open(Reels *reels, double speed, Error *error);
Sink reels_sink(Reels *reels);
void reels_free(Reels *reels);

/* The one for a request's path, or else the best of all: a game's, with pixels, and early. Null if
 * there is none. */
const Reel *reels_choose(const Reels *reels, Bytes target);

/* A Server's `play`, whose context is Reels that no longer change. The guest stays after the last
 * packet, so that its picture does. */
void reels_play(void *context, Guest *guest);
