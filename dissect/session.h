/* One connection, from its packets up. Captures arrive here through net/, and HAR files and raw
 * payloads arrive directly. */
#pragma once

#include "dissect/dissector.h"
#include "dissect/init.h"
#include "dissect/map/map.h"
#include "dissect/protocol.h"

typedef struct EarlyQueue EarlyQueue;

struct Session {
    Dissector *dissector;
    Connection *connection;
    void *state;       /* the protocol's */
    EarlyQueue *early; /* what waits for the protocol to be known; NULL once it is */
    InitTracker init;
    MapTrials map_trials;
    uint64_t packets;
    uint8_t doubts[2]; /* by Direction: packets in a row that were not believed after a search */
    bool selected;     /* by --conn and --path */
    bool from_start;   /* nothing that the client sent is missing */
    bool closed;       /* by one of its ends, not by the end of the capture */
};

/* Where a finding is. */
typedef struct {
    Stamp stamp;
    uint64_t packet;
    int64_t offset;
    int32_t sprite;
    Bytes label;
} Place;

static inline Place place_at(Stamp stamp)
{
    return (Place){stamp, 0, NO_OFFSET, NO_SPRITE, NO_BYTES};
}

static inline Place place_in(const Packet *packet, int64_t offset)
{
    return (Place){packet->stamp, packet->number, offset, NO_SPRITE, NO_BYTES};
}

#define SIZE_UNKNOWN UINT64_MAX

/* Packets that were sent and cannot be read. */
typedef struct {
    Direction from;
    uint64_t size; /* of the one packet, or SIZE_UNKNOWN for any number of them */
    bool at_end;   /* the stream just stops there */
} Loss;

Session *session_open(Dissector *dissector, Origin origin, Stamp stamp);
void session_close(Session *session);

/* Takes a URL or a request target. Returns whether --path lets it through. */
bool session_set_path(Session *session, Bytes url);

/* From here on the connection carries packets. `known` skips detection and may be NULL. */
void session_upgrade(Session *session, const Protocol *known, Nanos time);

/* Fills in the packet's `number` and `init`. */
void session_packet(Session *session, Packet *packet);
void session_lose(Session *session, Loss loss);
void session_tick(Session *session, Nanos now);

void session_report(Session *session, FindingCode code, Place place, const char *format, ...)
    PRINTF_LIKE(4, 5);
Allowance *session_allowance(const Session *session);

/* Reports that the allowance did not cover `what`, such as "a packet". */
void session_report_refusal(Session *session, Place place, const char *what);

void session_messages(Session *session, const Packet *packet, const Message *messages,
                      size_t count);
void session_ping(Session *session, Direction from, Bytes payload);
void session_close_frame(Session *session, Direction from);

/* Reports a map and its faults, and releases it. A body's `packet` has number 0. */
void session_map(Session *session, const Packet *packet, Map *map);
MapOptions session_map_options(Session *session);

/* For early.c: these skip the queue. */
void session_adopt(Session *session, const Protocol *protocol);
void session_deliver(Session *session, Packet *packet);
void session_deliver_loss(Session *session, Loss loss);
void session_deliver_finding(Session *session, const Finding *finding);
