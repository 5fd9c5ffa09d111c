/* A transport's end of a session. Packets go over the dissector's conveyor, so the session may be
 * behind, and at work on another thread. What is counted for each segment is kept here, and all
 * else goes through inlet_session(), which waits for it. */
#pragma once

#include "dissect/base/conveyor.h"
#include "dissect/session/session.h"

typedef struct {
    Dissector *dissector;
    Conveyor *conveyor;
    Session *busy_session; /* not for transports to follow */
    /* These reach the connection in inlet_session(). */
    uint64_t stream_bytes, received, credited;
    Nanos last_time;
    Pings pings;
} Inlet;

/* A transport opens an inlet for each connection that it carries, and must close it. */
Inlet *inlet_open(Dissector *dissector, Origin origin, Stamp stamp);

/* For a connection inside another, such as one of the many in HTTP/2 or QUIC. It has the carrier's
 * ends, and all else of its own. */
Inlet *inlet_open_within(Inlet *carrier, Stamp stamp);
void inlet_close(Inlet *inlet);

/* The session, with all that came before dealt with. It may be used until the next packet, to any
 * inlet. */
Session *inlet_session(Inlet *inlet);

static inline Connection *inlet_connection(Inlet *inlet)
{
    return inlet_session(inlet)->connection;
}

static inline Allowance *inlet_allowance(const Inlet *inlet)
{
    return dissector_allowance(inlet->dissector);
}

/* The members of a Packet that a transport knows. It is kept small, as it passes between two cores.
 */
typedef struct {
    Session *session; /* inlet_packet() sets it */
    Stamp stamp;
    uint64_t wire_bytes;
    StreamId stream;
    uint32_t sent_bytes;
    Direction from;
    Boundary boundary;
    uint8_t compression; /* of Compression */
    bool text;
} Arrival;

extern const EventType arrival_event;

/* Inlined, so that the arrival goes from registers to the conveyor. */
ALWAYS_INLINE void inlet_packet(Inlet *inlet, Bytes bytes, Arrival arrival)
{
    arrival.session = inlet->busy_session;
    *(Arrival *)conveyor_begin(inlet->conveyor, &arrival_event, bytes) = arrival;
    conveyor_commit(inlet->conveyor);
}

/* Each byte that comes in is received, and credited once it has been judged. What is never credited
 * is missing. A packet's `wire_bytes` are credited when it is dissected. */
static inline void inlet_receive(Inlet *inlet, uint64_t bytes)
{
    inlet->received += bytes;
}

static inline void inlet_credit(Inlet *inlet, uint64_t bytes)
{
    inlet->credited += bytes;
}

/* Receives the payload of a segment or a UDP datagram. */
static inline void inlet_carry(Inlet *inlet, uint64_t bytes, Stamp stamp)
{
    inlet_receive(inlet, bytes);
    inlet->stream_bytes += bytes;
    inlet->last_time = GREATER(inlet->last_time, stamp.time);
}

/* Bytes that it has carried are not to be shown as its own. */
static inline void inlet_disown(Inlet *inlet, uint64_t bytes)
{
    inlet->stream_bytes -= LESSER(bytes, inlet->stream_bytes);
}

/* Bytes that the carrier has received are those of a connection inside it. */
static inline void inlet_hand_over(Inlet *carrier, Inlet *inner, uint64_t bytes)
{
    inlet_credit(carrier, bytes);
    inlet_disown(carrier, bytes);
    inlet_receive(inner, bytes);
    inner->stream_bytes += bytes;
}

/* Excuses the start of a last packet, unless its own sender broke it off. */
void inlet_cut_off(Inlet *inlet, Direction from, uint64_t bytes);

void inlet_report_gap(Inlet *inlet, Direction from, uint64_t size, Stamp stamp);

/* `target` may be empty. Its parameters are left out. */
void inlet_report_refused_upgrade(Inlet *inlet, Bytes target, int status, Stamp stamp);

/* A stream past LIMIT_STREAMS is not read. That is reported once. */
void inlet_refuse_stream(Inlet *inlet, Stamp stamp);
