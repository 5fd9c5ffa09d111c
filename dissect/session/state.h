/* What is known of a connection while it is being read. */
#pragma once

#include "dissect/base/secrets.h"
#include "dissect/map/map.h"
#include "dissect/records/protocol.h"
#include "dissect/session/dissector.h"
#include "dissect/session/pace.h"

typedef struct {
    Nanos last_heard; /* from the server */
    unsigned empty_run;
    bool ends_after_packet;
    /* From a look ahead: how many packets it has, and whether no later one can change that. */
    uint32_t planned_packets;
    bool plan_is_final;
} InitTracker;

/* Keeps a connection's events back until something is known. Any call may end the hold, which then
 * passes them on in order and may put another in its place. */
typedef struct {
    void (*packet)(Session *session, const Packet *packet);
    void (*loss)(Session *session, Loss loss);
    void (*finding)(Session *session, const Finding *finding);
    void (*tick)(Session *session, Nanos now); /* may be null */
    void (*close)(Session *session);           /* decides on what there is */
} Hold;

struct Session {
    Dissector *dissector;
    const Sink *sink; /* null unless it is of the chosen audience */
    Connection *connection;
    void *state;      /* the protocol's */
    const Hold *hold; /* null while events go straight to the protocol */
    void *held;       /* its state */
    Secrets secrets;
    InitTracker init;
    Pace paces[2]; /* by Direction */
    MapTrials map_trials;
    uint64_t packets;
    StreamId main_streams[2]; /* by Direction: the first that had a packet, or DATAGRAMS */
    uint8_t doubts[2]; /* by Direction: packets in a row that were not believed after a search */
    bool selected;     /* it is read */
    bool ruled_out;  /* it is known not to be what the options choose, so nothing of it is missed */
    bool from_start; /* nothing that the client sent is missing */
    bool saw_close_frame, told_of_streams;
};
