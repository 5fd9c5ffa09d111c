#include "analyzer/store/replay.h"

#include "analyzer/store/packet_reader.h"
#include "analyzer/words/units.h"

enum {
    MOST_SNAPSHOTS = 32,
    FIRST_INTERVAL = MIB, /* in bytes of the spool, as is the next */
    NEARBY = 512 * KIB,
};

typedef struct {
    Scene *scene;
    uint64_t next; /* the first packet that it lacks */
} Snapshot;

struct Replay {
    PacketReader reader;
    uint32_t connection;
    Snapshot now;
    Snapshot snapshots[MOST_SNAPSHOTS];
    size_t count;
    uint64_t interval, last_position;
    Snapshot nearby; /* just before the end of the last long seek, for stepping back from there */
    bool wants_nearby;
    uint64_t from, goal;
};

Replay *replay_new(const Store *store, uint32_t connection)
{
    Replay *replay = NEW(Replay);
    *replay = (Replay){
        .reader = packet_reader(store), .connection = connection, .interval = FIRST_INTERVAL};
    return replay;
}

void replay_free(Replay *replay)
{
    if (!replay)
        return;
    for (size_t i = 0; i < replay->count; i++)
        scene_free(replay->snapshots[i].scene);
    scene_free(replay->now.scene);
    scene_free(replay->nearby.scene);
    packet_reader_free(&replay->reader);
    free(replay);
}

static void replace(Snapshot *snapshot, Snapshot with)
{
    scene_free(snapshot->scene);
    *snapshot = (Snapshot){with.scene ? scene_copy(with.scene) : scene_new(), with.next};
}

static void take_snapshot(Replay *replay, uint64_t position)
{
    if (replay->count == MOST_SNAPSHOTS) {
        replay->count /= 2;
        replay->interval *= 2;
        for (size_t i = 0; i < replay->count; i++) {
            scene_free(replay->snapshots[2 * i].scene);
            replay->snapshots[i] = replay->snapshots[2 * i + 1];
        }
    }
    replay->snapshots[replay->count++] =
        (Snapshot){scene_copy(replay->now.scene), replay->now.next};
    replay->last_position = position;
}

static bool is_better_start(const Replay *replay, Snapshot candidate, Snapshot best)
{
    return candidate.scene && candidate.next >= best.next && candidate.next <= replay->goal;
}

static void choose_start(Replay *replay)
{
    const Store *store = replay->reader.store;
    const StoredConnection *stored = store_connection(store, replay->connection);
    Snapshot best = {stored->dropped, GREATER(store->packets.first, stored->first_packet)};
    for (size_t i = 0; i < replay->count; i++)
        if (is_better_start(replay, replay->snapshots[i], best))
            best = replay->snapshots[i];
    if (is_better_start(replay, replay->nearby, best))
        best = replay->nearby;
    if (!is_better_start(replay, replay->now, best))
        replace(&replay->now, best);
}

static void play_next(Replay *replay)
{
    const Store *store = replay->reader.store;
    const PacketEntry *entry = store_packet(store, replay->now.next);
    uint64_t distance = store_packet(store, replay->goal - 1)->position - entry->position;
    if (entry->position >= replay->last_position + replay->interval)
        take_snapshot(replay, entry->position);
    if (replay->wants_nearby && distance <= NEARBY)
        replace(&replay->nearby, replay->now);
    replay->wants_nearby = distance > NEARBY;
    packet_reader_apply(&replay->reader, replay->now.next++, replay->now.scene);
}

const Scene *replay_seek(Replay *replay, uint64_t packet, Nanos deadline)
{
    const Store *store = replay->reader.store;
    bool is_new = replay->goal != packet + 1;
    replay->goal = packet + 1;
    choose_start(replay);
    if (is_new)
        replay->from = replay->now.next;
    while (replay->now.next < replay->goal) {
        if (store_packet(store, replay->now.next)->connection != replay->connection) {
            replay->now.next++;
            continue;
        }
        play_next(replay);
        if (replay->now.next < replay->goal && clock_steady() >= deadline)
            return nullptr;
    }
    return replay->now.scene;
}

double replay_progress(const Replay *replay)
{
    return (double)(replay->now.next - replay->from) /
           (double)GREATER(replay->goal - replay->from, 1);
}
