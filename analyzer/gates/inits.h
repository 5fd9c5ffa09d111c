/* The init of each endpoint, kept whole for diff, repack and export. */
#pragma once

#include "analyzer/gates/world.h"
#include "dissect/base/table.h"
#include "dissect/records/protocol.h"
#include "dissect/records/sink.h"
#include "dissect/session/account.h"

typedef ARRAY(Packet) PacketList;

typedef struct {
    char *path; /* without its query; null where unknown */
    bool sprites_off;
    const Protocol *protocol;
    Connection *connection;     /* the first whose init is complete, or null if none is */
    PacketList packets;         /* that init */
    uint64_t complete;          /* connections with a complete init */
    uint64_t smallest, largest; /* over the complete inits */
} Endpoint;

typedef struct {
    ARRAY(Endpoint) endpoints; /* in the order of their first init */
    World world;
    Table indices;
} Inits;

void inits_init(Inits *inits);
void inits_free(Inits *inits);

/* Collects into `inits`. Uses `packet`, `map` and `init_ended`. */
Sink inits_sink(Inits *inits);

/* The endpoint with the same path and Sprites Off as one of another input, or null. */
const Endpoint *inits_find(const Inits *inits, const Endpoint *like);

/* Whether an earlier player's init may have been missed, so that this is a late joiner's, which
 * also has the state of the match. */
static inline bool endpoint_may_be_late(const Endpoint *endpoint, const Balance *balance)
{
    uint32_t first = balance->first_after_unseen_init;
    return endpoint->connection && first && endpoint->connection->id >= first;
}

/* "/player", "/player (sprites off)" or "(raw packet)", safe to print. */
const char *endpoint_name(const Endpoint *endpoint, Buffer *scratch);

/* A baseline of these endpoints, leaving out any without a complete init. */
void baseline_encode(Buffer *out, const Endpoint *endpoints, size_t count);
