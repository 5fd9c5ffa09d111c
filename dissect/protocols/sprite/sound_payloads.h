/* A cache of the payloads that were found sound. Threads may share it. */
#pragma once

#include "dissect/base/hash.h"

typedef struct {
    Digest digest;
    uint8_t highest_index;
} SoundPayload;

typedef struct SoundPayloads SoundPayloads;

/* The caller frees it. */
SoundPayloads *sound_payloads_new(void);

/* Looks for its digest, and fills in the rest. */
bool sound_payloads_find(SoundPayloads *cache, SoundPayload *payload);

/* It may push another out. */
void sound_payloads_add(SoundPayloads *cache, SoundPayload payload);
