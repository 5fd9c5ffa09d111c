#include "analyzer/store/world_replay.h"

#include "analyzer/words/units.h"
#include "dissect/map/map.h"

bool world_replay_seek(WorldReplay *replay, uint64_t packet, Nanos deadline)
{
    if (replay->next > packet + 1) {
        map_release(replay->world);
        replay->world = nullptr;
        replay->next = 0;
        replay->is_edited = true;
    }
    for (uint64_t key; (key = store_nearest_packet(replay->reader.store, replay->connection,
                                                   replay->next, true)) <= packet;) {
        const Packet *loaded = packet_reader_load(&replay->reader, key);
        const Protocol *protocol = replay->reader.header.protocol;
        if (loaded && loaded->from == FROM_SERVER && protocol->edit_world)
            replay->is_edited |= protocol->edit_world(loaded, &replay->world);
        replay->next = key + 1;
        if (key < packet && clock_steady() >= deadline)
            return false;
    }
    if (replay->world && replay->is_edited)
        voxels_count(&replay->world->voxels);
    return true;
}

void world_replay_free(WorldReplay *replay)
{
    map_release(replay->world);
    packet_reader_free(&replay->reader);
}
