/* One connection, from its packets up. Recordings arrive here through an inlet, and raw payloads
 * arrive directly. */
#pragma once

#include "dissect/session/state.h"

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

Session *session_open(Dissector *dissector, Origin origin, Stamp stamp);
void session_close(Session *session);

/* Takes a URL or a request target. Returns whether --path lets it through. */
bool session_set_path(Session *session, Bytes url);

/* Takes over those of a request's headers, and adds those of its URL. */
void session_keep_secrets(Session *session, Secrets *of_headers, Bytes url);

/* The first of these says how the connection ended. */
void session_end(Session *session, Ending end);

/* Says why bytes may go uncredited. A note of the recording does so by itself. */
void session_explain(Session *session, Cause cause);

/* Traffic is missing, whatever the bytes say. */
void session_miss(Session *session, Cause cause);

void session_packet(Session *session, Packet *packet);
void session_lose(Session *session, Loss loss);
void session_tick(Session *session, Nanos now);

[[gnu::format(printf, 4, 5)]]
void session_report(Session *session, FindingCode code, Place place, const char *format, ...);
Allowance *session_allowance(const Session *session);

/* Reports that the allowance did not cover `what`, such as "a packet". */
void session_report_refusal(Session *session, Place place, const char *what);

/* Counts a message and passes it to the sinks. */
void session_message(Session *session, const Packet *packet, const Message *message);

/* The same in two halves, for many at once. Those that are tallied together must be of one type,
 * and follow each other without a gap. A run is tallied alone. */
void session_tally(Session *session, const Packet *packet, const Message *first, size_t count);
void session_pass_messages(Session *session, const Packet *packet, const Message *messages,
                           size_t count);

void session_payload(Session *session, const Packet *packet, const MessagePayload *payload);

/* Reports a map and its faults, and releases it. A body's `packet` has number 0. */
void session_map(Session *session, const Packet *packet, Map *map);
MapOptions session_map_options(Session *session);

/* From here on its packets are this protocol's. */
void session_adopt(Session *session, const Protocol *protocol);

/* For a hold that has ended: as session_packet() and session_report(), of what they have made. */
void session_pass_packet(Session *session, Packet *packet);
void session_pass_finding(Session *session, const Finding *finding);
