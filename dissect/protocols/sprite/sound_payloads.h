/* A cache of the payloads that were found sound. Threads may share it. */
#pragma once

#include <pthread.h>

#include "dissect/base/hash.h"
#include "dissect/base/table.h"

typedef struct {
    Digest key;
    uint8_t highest_index;
} SoundPayload;

typedef struct {
    Table table;
    pthread_mutex_t lock;
} SoundPayloads;

void sound_payloads_init(SoundPayloads *cache);
void sound_payloads_free(SoundPayloads *cache);

/* Looks for its key, and fills in the rest. */
bool sound_payloads_find(SoundPayloads *cache, SoundPayload *payload);

/* A full cache is emptied first. */
void sound_payloads_add(SoundPayloads *cache, SoundPayload payload);
