/* What the dissector finds. */
#pragma once

#include <math.h>

#include "dissect/base/memory.h"
#include "dissect/base/slots.h"
#include "dissect/base/spread.h"
#include "dissect/records/finding.h"
#include "dissect/records/message.h"
#include "dissect/records/names.h"
#include "dissect/records/tally.h"
#include "dissect/records/unread.h"

/* Nanoseconds since 1970, or a length of time. */
typedef int64_t Nanos;

constexpr Nanos MILLISECOND = 1'000'000;
constexpr Nanos SECOND = 1000 * MILLISECOND;
constexpr Nanos NO_GAP = -1;

/* When something was captured. Inputs without frames have frame 0. */
typedef struct {
    uint64_t frame;
    Nanos time;
} Stamp;

typedef struct {
    Stamp stamp;
    uint32_t link_type;
    Bytes bytes;
    uint32_t full_size; /* before the snap length cut it */
    bool untimed;       /* its time is only that of an earlier frame */
} Frame;

typedef enum : uint8_t {
    FROM_SERVER,
    FROM_CLIENT,
} Direction;

static inline Direction opposite(Direction from)
{
    return from == FROM_SERVER ? FROM_CLIENT : FROM_SERVER;
}

static inline const char *direction_name(Direction from)
{
    return from == FROM_SERVER ? "server" : "client";
}

/* How sure it is that a packet starts where it seems to. Only the first packet after a search for
 * a frame boundary can be in doubt. */
typedef enum : uint8_t {
    BOUNDARY_KNOWN,
    BOUNDARY_AT_SEGMENT,
    BOUNDARY_INSIDE_SEGMENT,
} Boundary;

/* A connection has one stream, numbered 0, or several that are each in order, and datagrams. */
typedef uint64_t StreamId;
constexpr StreamId DATAGRAMS = UINT64_MAX;

typedef enum {
    COMPRESSED_BY_DEFLATE = 1,
    COMPRESSED_BY_GZIP = 2,
} Compression;

/* Takes bits of Compression. Null for none. */
const char *compression_name(unsigned compression);

/* What the packets of a game without a protocol of its own are written in. */
typedef enum : uint8_t {
    NOTATION_OPAQUE,
    NOTATION_JSON,
    NOTATION_MSGPACK,
    NOTATION_SOCKET_IO,
    NOTATION_COUNT,
} Notation;

/* Null for an opaque one. */
const char *notation_name(Notation notation);

typedef struct {
    Bytes bytes; /* with permessage-deflate undone, and any gzip of the game's own still on */
    Stamp stamp;
    Nanos gap; /* since the last in its direction, or NO_GAP. The session sets it */
    uint64_t number;
    uint64_t wire_bytes; /* as it was sent, with its frames' headers */
    StreamId stream;
    const MessageName *name;
    /* Its payload under all its compression, and under none. The session sets what is not given. */
    uint32_t sent_bytes, inflated_bytes;
    Direction from;
    Boundary boundary;
    uint8_t compression; /* of Compression */
    Notation notation;
    bool text;
    bool raw; /* it is a file, and never crossed a connection */
    bool init;
    bool may_overtake; /* it is off the main stream, so what it rests on may come after it */
} Packet;

/* How many bytes were sent for each that it inflates to. */
static inline double packet_sent_fraction(const Packet *packet)
{
    return packet->inflated_bytes ? (double)packet->sent_bytes / packet->inflated_bytes : 1;
}

/* What some of its inflated bytes took as sent. */
static inline uint64_t packet_sent_share(const Packet *packet, uint64_t bytes)
{
    if (packet->sent_bytes == packet->inflated_bytes)
        return bytes;
    return (uint64_t)lround((double)bytes * packet_sent_fraction(packet));
}

static inline bool packet_is_datagram(const Packet *packet)
{
    return packet->stream == DATAGRAMS;
}

typedef struct {
    uint64_t count, bytes, wire_bytes;
    uint64_t largest;
    uint64_t sent_bytes;
} Traffic;

typedef enum {
    INIT_NONE, /* the protocol has none */
    INIT_OPEN,
    INIT_COMPLETE,
    INIT_INCOMPLETE, /* some of it, or its end, was not captured */
} InitState;

typedef struct {
    InitState state;
    uint64_t packets, bytes, wire_bytes, sent_bytes;
    Nanos last_time;  /* of its last packet */
    bool may_end;     /* the packets so far would make a whole init */
    bool stops_short; /* it is incomplete, and more of it was certainly to come */
    bool end_seen;    /* its own packets showed where it ends */
    bool sprites_off; /* as the client had asked when it ended */
} Init;

typedef struct {
    uint64_t resent_sprite_bytes, unchanged_object_bytes, rebuilt_object_bytes;
} Waste;

typedef enum {
    ORIGIN_CAPTURE,
    ORIGIN_HAR,  /* wire sizes and the client's address are unknown */
    ORIGIN_FILE, /* a raw payload */
} Origin;

typedef enum {
    END_OPEN,  /* it is, or the recording stops first */
    END_CLOSE, /* by a close frame, or what QUIC and WebTransport have for one */
    END_FIN,
    END_RESET,
    END_UNRECORDED, /* it is over, and the input does not say how */
} EndKind;

typedef struct {
    EndKind how;
    Direction by; /* who began it */
    uint32_t code;
    bool has_code;
    bool is_fault; /* a reset, or a code that tells of one */
} Ending;

static inline bool ended_by(const Ending *end, Direction side)
{
    return end->how != END_OPEN && end->how != END_UNRECORDED && end->by == side;
}

/* Of WebSocket, from both sides. */
typedef struct {
    uint64_t sent, unanswered;
} Pings;

/* The innermost layer that is known to carry a connection. */
typedef enum {
    TRANSPORT_TCP,
    TRANSPORT_TLS,
    TRANSPORT_QUIC,
    TRANSPORT_HTTP,
    TRANSPORT_MULTIPLEXED_HTTP, /* HTTP/2 or HTTP/3, which may carry other connections */
    TRANSPORT_WEBSOCKET,
    TRANSPORT_WEBSOCKET_H2,
    TRANSPORT_WEBSOCKET_H3,
    TRANSPORT_WEBTRANSPORT,
} Transport;

const char *transport_name(Transport transport);

/* Stands for a server's address and port, or for a path on one. */
typedef uint64_t Owner;

typedef struct Protocol Protocol;
typedef struct Map Map;

typedef struct {
    uint32_t id;
    uint32_t references;
    Origin origin;
    char *client, *server; /* null where unknown */
    char *path;            /* with its query, secrets hidden; null where unknown */
    char *bare_path;       /* without any parameters; likewise */
    char *server_name;     /* from TLS */
    Owner server_owner;
    Owner other_owner; /* the client's, as long as it is a guess which end is which */
    Transport transport;
    const Protocol *protocol; /* never null: protocol_none until it carries packets */
    Nanos first_time, upgrade_time, last_time;
    uint64_t http_responses, maps;
    uint64_t stream_bytes; /* TCP or UDP payload, both ways, less that of connections inside it */
    Traffic traffic[2];    /* by Direction */
    TypeTallies messages;
    NameCosts names; /* which last only as long as the dissector */
    Notation notation;
    unsigned compression; /* of all its packets */
    Nanos play_start;     /* the end of its init, or of what would be one */
    Slots sink_states;    /* each sink's own; freed once `closed` has been called */
    Ledger ledger;
    Init init;
    Ending end;
    Pings pings;
    Spread gaps;                /* between the server's packets of play */
    uint64_t after_longest_gap; /* a packet's number */
    Waste waste;
    uint64_t findings[3]; /* by Severity; the analyzer counts them, as it has the last word */
    bool game;            /* it speaks a game's protocol or carries a map */
    bool missing;         /* some of its traffic was not captured, or not read */
    bool guessed;         /* its frame boundaries or its server were worked out */
    bool gap_at_step;     /* a gap in its play is unknown, as the clock stepped */
    bool opening_missed;  /* the capture has neither of its SYNs */
    bool untimed;         /* some of its packets have no time of their own */
    uint32_t clock_steps; /* of the whole capture, backward, up to its latest packet */
    bool may_deflate;     /* permessage-deflate was agreed */
    bool sprites_off;
    bool baseline;
    bool open;
} Connection;

/* A connection is freed when it closes, unless a sink has retained it. */
Connection *connection_retain(Connection *connection);
void connection_release(Connection *connection);

/* Those of its packets, or without any its `stream_bytes`. */
static inline uint64_t connection_bytes(const Connection *connection)
{
    uint64_t packets =
        connection->traffic[FROM_SERVER].bytes + connection->traffic[FROM_CLIENT].bytes;
    return packets ? packets : connection->stream_bytes;
}

static inline Nanos connection_play_time(const Connection *connection)
{
    return connection->play_start && !connection->untimed
               ? GREATER(connection->last_time - connection->play_start, 0)
               : 0;
}

/* The server's bytes a second in play, as sent. 0 without any. */
double connection_play_rate(const Connection *connection);

/* Whether its client went away before the init was over. */
static inline bool connection_left_init(const Connection *connection)
{
    return connection->init.stops_short && !connection->missing &&
           ended_by(&connection->end, FROM_CLIENT);
}

/* That of its protocol, or without one that of its transport. */
const char *connection_protocol_name(const Connection *connection);

/* That of a transport that carries packets. Null for any other. */
const char *connection_transport_name(const Connection *connection);

/* The path without any parameters. No bytes where it is unknown. */
Bytes connection_bare_path(const Connection *connection);

enum {
    NO_OFFSET = -1,
    NO_SPRITE = -1,
};

typedef struct {
    FindingCode code;
    Severity severity;
    Connection *connection; /* null for the capture as a whole */
    Stamp stamp;
    uint64_t packet; /* 0 for none */
    int64_t offset;
    int32_t sprite;
    Bytes label;
    const char *text; /* safe to print */
    bool foreign;     /* it concerns another server than the game's; the analyzer sets it */
} Finding;
