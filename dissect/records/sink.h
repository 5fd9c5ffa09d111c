/* Where records go. Sinks form a chain, and each record goes to every sink in turn. A sink keeps
 * what it knows of one connection in that connection's `sink_states`. */
#pragma once

#include "dissect/records/records.h"

typedef struct Sink Sink;

/* Any member may be zero. Whatever is passed lasts only for the call. For each packet the order is
 * `packet`, then its findings, messages and maps, then `packet_done`. */
struct Sink {
    void *context;
    void (*packet)(void *context, Connection *connection, const Packet *packet);
    /* They follow each other in the packet. */
    void (*messages)(void *context, Connection *connection, const Packet *packet,
                     const Message *messages, size_t count);
    /* Of a message that has just been passed. */
    void (*payload)(void *context, Connection *connection, const Packet *packet,
                    const MessagePayload *payload);
    void (*packet_done)(void *context, Connection *connection, const Packet *packet);
    void (*map)(void *context, Connection *connection, const Packet *packet, Map *map);
    void (*finding)(void *context, const Finding *finding);
    /* The init has become complete or incomplete. */
    void (*init_ended)(void *context, Connection *connection);

    void (*closed)(void *context, Connection *connection);

    const Sink *next;
    bool holds_findings; /* they go no further, unless it passes them on itself */
    bool takes_runs; /* of an object it needs only the sprite, so one message may stand for many */
};

/* Links them in order and returns a copy of the first. The others must stay where they are. */
static inline Sink sink_chain(Sink *sinks, size_t count)
{
    assert(count > 0);
    for (size_t i = 1; i < count; i++)
        sinks[i - 1].next = &sinks[i];
    return sinks[0];
}

/* These send a record down a chain, which may be null. */

static inline void sink_packet(const Sink *sink, Connection *connection, const Packet *packet)
{
    for (; sink; sink = sink->next)
        if (sink->packet)
            sink->packet(sink->context, connection, packet);
}

static inline void sink_messages(const Sink *sink, Connection *connection, const Packet *packet,
                                 const Message *messages, size_t count)
{
    for (; sink; sink = sink->next)
        if (sink->messages)
            sink->messages(sink->context, connection, packet, messages, count);
}

static inline bool sink_takes_runs(const Sink *sink)
{
    while (sink && (sink->takes_runs || !sink->messages))
        sink = sink->next;
    return sink == nullptr;
}

static inline bool sink_wants_payloads(const Sink *sink)
{
    while (sink && !sink->payload)
        sink = sink->next;
    return sink != nullptr;
}

static inline void sink_payload(const Sink *sink, Connection *connection, const Packet *packet,
                                const MessagePayload *payload)
{
    for (; sink; sink = sink->next)
        if (sink->payload)
            sink->payload(sink->context, connection, packet, payload);
}

static inline void sink_packet_done(const Sink *sink, Connection *connection, const Packet *packet)
{
    for (; sink; sink = sink->next)
        if (sink->packet_done)
            sink->packet_done(sink->context, connection, packet);
}

static inline void sink_map(const Sink *sink, Connection *connection, const Packet *packet,
                            Map *map)
{
    for (; sink; sink = sink->next)
        if (sink->map)
            sink->map(sink->context, connection, packet, map);
}

static inline void sink_finding(const Sink *sink, const Finding *finding)
{
    for (; sink; sink = sink->next) {
        if (sink->finding)
            sink->finding(sink->context, finding);
        if (sink->holds_findings)
            return;
    }
}

static inline void sink_init_ended(const Sink *sink, Connection *connection)
{
    for (; sink; sink = sink->next)
        if (sink->init_ended)
            sink->init_ended(sink->context, connection);
}

static inline void sink_closed(const Sink *sink, Connection *connection)
{
    for (; sink; sink = sink->next)
        if (sink->closed)
            sink->closed(sink->context, connection);
}
