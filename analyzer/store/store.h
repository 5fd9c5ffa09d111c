/* All that the view can come back to. Packets are indexed in memory and kept on disk, and their
 * messages are dissected again when they are wanted.
 *
 * Packets, messages and sprite definitions each have keys that count up over the whole input.
 */
#pragma once

#include "analyzer/picture/scene.h"
#include "analyzer/store/queue.h"
#include "analyzer/store/spool.h"
#include "analyzer/store/timeline.h"
#include "dissect/base/limits.h"
#include "dissect/records/protocol.h"

constexpr uint64_t NO_SPOOL_LIMIT = UINT64_MAX;

enum {
    LIVE_SPOOL_BYTES = GIB,
    /* A packet counts as at least this much of the limit, which bounds the index too. */
    LEAST_SPOOL_CHARGE = 256,
    MOST_STORED_FINDINGS = 50000,
    SIZE_CLASSES = 33,
    MOST_STORED_MAP_BYTES = 256 * MIB,
};

typedef struct {
    uint64_t position; /* of its SpooledPacket */
    uint64_t first_message;
    uint32_t connection;
    uint32_t number : 30; /* its low bits */
    uint32_t worst : 2;   /* the Severity of its findings */
} PacketEntry;

/* In the spool, before the bytes of each packet. */
typedef struct {
    Packet packet; /* whose bytes have only their size */
    const Protocol *protocol;
} SpooledPacket;

typedef struct {
    Connection *connection;
    uint64_t first_packet, last_packet; /* NO_KEY before the first */
    Timeline rate;                      /* from the server, after the init */
    IdTable *definitions;               /* for each sprite id, a Queue of their keys */
    Scene *dropped;                     /* what its dropped packets added up to, or null */
} StoredConnection;

typedef struct {
    Finding finding;
    uint64_t packet; /* or NO_KEY */
} StoredFinding;

typedef struct {
    Map *map;
    Connection *connection;
    Packet packet; /* without its bytes */
} StoredMap;

typedef struct {
    Spool spool;
    Queue packets;     /* of PacketEntry */
    Queue definitions; /* of Definition */
    uint64_t message_count;
    ARRAY(StoredConnection *) connections; /* by id; null for one that was not seen */
    ARRAY(StoredFinding) findings;
    ARRAY(StoredMap) maps;
    uint64_t map_bytes;
    uint64_t severities[3];
    uint64_t findings_left_out, maps_left_out, packets_left_out;

    /* Of packets from servers. Gaps are within a connection. */
    Timeline bandwidth;
    Spread sizes, gaps;
    Tally sizes_by_bits[SIZE_CLASSES]; /* 0, 1, 2 to 3, 4 to 7 and so on */
    uint64_t after_longest_gap;        /* a packet */

    uint64_t version; /* goes up with every change */
    Nanos start_time; /* that rows count from; the owner sets it */
    bool failed;      /* no more packets are kept, for the reason in `failure` */
    Error failure;

    const Packet *current; /* being dissected, if it was kept */
    struct PacketReader *dropper;
} Store;

static inline PacketEntry *store_packet(const Store *store, uint64_t key)
{
    return queue_at(&store->packets, key, sizeof(PacketEntry));
}

/* Null for one that was not seen. */
static inline StoredConnection *store_connection(const Store *store, uint64_t id)
{
    return id < store->connections.count ? store->connections.items[id] : nullptr;
}

/* `packet` may be the key after the last. */
static inline uint64_t store_first_message(const Store *store, uint64_t packet)
{
    return packet < store->packets.end ? store_packet(store, packet)->first_message
                                       : store->message_count;
}

/* The packet that holds a message, or NO_KEY. `hint` is a packet that it may be in or follow. */
uint64_t store_packet_of(const Store *store, uint64_t message, uint64_t hint);

/* The connection's nearest packet from `key` on, upward or downward, or NO_KEY. */
uint64_t store_nearest_packet(const Store *store, uint32_t connection, uint64_t key, bool upward);

/* The connection's packet with this number, or NO_KEY. */
uint64_t store_numbered_packet(const Store *store, uint32_t connection, uint64_t number);

/* The worst finding that starts in these bytes of a packet, or null. */
const Finding *store_finding_in(const Store *store, uint64_t packet, uint64_t offset,
                                uint64_t size);
