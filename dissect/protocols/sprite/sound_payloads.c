#include "dissect/protocols/sprite/sound_payloads.h"

enum {
    MOST_PAYLOADS = 65536,
};

void sound_payloads_init(SoundPayloads *cache)
{
    /* It is held for less time than a thread takes to fall asleep. */
    *cache = (SoundPayloads){TABLE_OF(SoundPayload), PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
}

void sound_payloads_free(SoundPayloads *cache)
{
    table_clear(&cache->table);
    pthread_mutex_destroy(&cache->lock);
}

bool sound_payloads_find(SoundPayloads *cache, SoundPayload *payload)
{
    pthread_mutex_lock(&cache->lock);
    const SoundPayload *known = table_find(&cache->table, &payload->key);
    if (known)
        payload->highest_index = known->highest_index;
    pthread_mutex_unlock(&cache->lock);
    return known != nullptr;
}

void sound_payloads_add(SoundPayloads *cache, SoundPayload payload)
{
    pthread_mutex_lock(&cache->lock);
    if (cache->table.count == MOST_PAYLOADS)
        table_clear(&cache->table);
    *(SoundPayload *)table_obtain(&cache->table, &payload.key, nullptr) = payload;
    pthread_mutex_unlock(&cache->lock);
}
