/* The scene of one connection after any packet. Going back starts from the nearest snapshot. */
#pragma once

#include "analyzer/store/store.h"

typedef struct Replay Replay;

Replay *replay_new(const Store *store, uint32_t connection);
void replay_free(Replay *replay);

/* Works toward the scene after `packet` until the steady clock reaches `deadline`. Returns null if
 * it is not there yet. The scene lasts until the next call. */
const Scene *replay_seek(Replay *replay, uint64_t packet, Nanos deadline);

/* Of the last seek, from 0 to 1. */
double replay_progress(const Replay *replay);
