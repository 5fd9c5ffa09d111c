/* One reading of one input. Frames enter through capture/frames.h and packets through inlet.h, and
 * records go to its Sink. With a crew, the sink may be called later and on another thread, but
 * always in the same order, and never on two at once. */
#pragma once

#include "dissect/base/allowance.h"
#include "dissect/base/crew.h"
#include "dissect/records/sink.h"
#include "dissect/session/account.h"

typedef struct Keylog Keylog;
typedef struct TileCodes TileCodes;
typedef struct MapFormat MapFormat;

/* Which clients of a game are read. */
typedef enum {
    AUDIENCE_ALL,
    AUDIENCE_BOTS, /* those that sent Sprites Off */
    AUDIENCE_WITH_PIXELS,
} Audience;

/* Sees each frame as it enters, and says whether it is to be read. Zeroed, all are. */
typedef struct {
    bool (*admits)(void *context, const Frame *frame);
    void *context;
} FrameFilter;

/* All zero is the default. What the members point to must outlast the dissector. */
typedef struct {
    const Protocol *protocol;    /* skips detection */
    const MapFormat *map_format; /* likewise */
    const char *path;            /* only connections to this path */
    const char *name_key;        /* names the messages of JSON and MessagePack games */
    uint32_t connection;         /* only this one */
    Audience audience;
    uint32_t init_packets;       /* overrides the protocol's rule */
    const TileCodes *tile_codes; /* what a tile map's client knows */
    bool show_secrets;
    bool passes_inflated; /* spares a sink that decodes every sprite a second inflating */
    bool keys_may_arrive; /* the key log is still being written */
    FrameFilter frames;
    Brake brake; /* once it is pulled, what is left to inflate is passed over */
    Crew crew;   /* no result depends on it */
} DissectOptions;

typedef struct Dissector Dissector;

Dissector *dissector_new(const DissectOptions *options, Sink sink);
void dissector_free(Dissector *dissector);

/* Returns once the sink has had all that has entered. */
void dissector_settle(Dissector *dissector);

/* Nothing more goes to the sink. */
void dissector_mute(Dissector *dissector);

/* Zeroed state of one connection, which only the transports use, or only the sessions. */
[[gnu::malloc, gnu::returns_nonnull]] void *dissector_connection_state(const Dissector *dissector,
                                                                       size_t size);

/* Sets the time, for an input that has no frames to do so. */
void dissector_advance(Dissector *dissector, Stamp stamp);

/* A finding about the capture as a whole. */
[[gnu::format(printf, 3, 4)]]
void dissector_note(Dissector *dissector, FindingCode code, const char *format, ...);

/* Says once that connections are let go at LIMIT_OPEN_CONNECTIONS. */
void dissector_note_crowding(Dissector *dissector);

/* As account_skip(), without a wait for the sessions. */
void dissector_skip(Dissector *dissector, Skipped skipped);

/* Something was not read that may be anyone's, and so the game's. */
void dissector_miss(Dissector *dissector, Cause cause, uint64_t bytes);

Account *dissector_account(Dissector *dissector);

/* Whoever reads the input fills the allowance. */
void dissector_earn(Dissector *dissector, uint64_t input_bytes);

/* For sources and transports. Protocols have session_allowance(). */
Allowance *dissector_allowance(Dissector *dissector);

/* Where to add TLS secrets. */
Keylog *dissector_keylog(Dissector *dissector);

/* The time of the first frame or packet, and the latest. */
Nanos dissector_start_time(const Dissector *dissector);
Stamp dissector_now(const Dissector *dissector);
