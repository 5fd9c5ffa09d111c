#include "dissect/protocols/sprite/sound_payloads.h"

#include <stdatomic.h>

#include "dissect/base/memory.h"

enum {
    SETS = 4096,
    WAYS = 4,
};

typedef struct {
    atomic_bool is_locked; /* for a few instructions at a time */
    uint8_t count;
    uint8_t highest_indices[WAYS];
    Digest digests[WAYS];
} PayloadSet;

struct SoundPayloads {
    PayloadSet sets[SETS];
};

SoundPayloads *sound_payloads_new(void)
{
    return NEW(SoundPayloads);
}

static PayloadSet *lock_set(SoundPayloads *cache, Digest digest)
{
    PayloadSet *set = &cache->sets[digest.low % SETS];
    while (atomic_exchange_explicit(&set->is_locked, true, memory_order_acquire))
        continue;
    return set;
}

static void unlock_set(PayloadSet *set)
{
    atomic_store_explicit(&set->is_locked, false, memory_order_release);
}

static size_t way_of(const PayloadSet *set, Digest digest)
{
    size_t way = 0;
    while (way < set->count && !digest_equal(set->digests[way], digest))
        way++;
    return way;
}

bool sound_payloads_find(SoundPayloads *cache, SoundPayload *payload)
{
    PayloadSet *set = lock_set(cache, payload->digest);
    size_t way = way_of(set, payload->digest);
    bool found = way < set->count;
    if (found)
        payload->highest_index = set->highest_indices[way];
    unlock_set(set);
    return found;
}

void sound_payloads_add(SoundPayloads *cache, SoundPayload payload)
{
    PayloadSet *set = lock_set(cache, payload.digest);
    size_t way = way_of(set, payload.digest);
    if (way == WAYS)
        way = payload.digest.high % WAYS;
    else if (way == set->count)
        set->count++;
    set->digests[way] = payload.digest;
    set->highest_indices[way] = payload.highest_index;
    unlock_set(set);
}
