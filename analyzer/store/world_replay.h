/* The world of one connection after any packet. Going back starts over. */
#pragma once

#include "analyzer/store/packet_reader.h"

typedef struct {
    PacketReader reader;
    uint32_t connection;
    uint64_t next;  /* the first packet that the world lacks */
    Map *world;     /* null until its first packet */
    bool is_edited; /* since the owner last cleared this */
} WorldReplay;

static inline WorldReplay world_replay(const Store *store, uint32_t connection)
{
    return (WorldReplay){packet_reader(store), connection};
}

/* Works toward the world after `packet` until the steady clock reaches `deadline`, and returns
 * whether it is there. */
bool world_replay_seek(WorldReplay *replay, uint64_t packet, Nanos deadline);
void world_replay_free(WorldReplay *replay);
