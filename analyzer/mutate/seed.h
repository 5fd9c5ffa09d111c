/* The little of an input that mutants are made from. */
#pragma once

#include "analyzer/picture/image.h"
#include "dissect/records/records.h"
#include "dissect/records/sink.h"

typedef struct {
    uint16_t id;
    Image image; /* a crop */
    Buffer label;
} SeedPicture;

/* Each part is the input's first sound one, or a stand-in where it has none. */
typedef struct {
    Layer layer, viewport;
    Object object;
    ARRAY(SeedPicture) pictures;
    Buffer definition;            /* a small sprite as sent, or a crop encoded likewise */
    Buffer client[UINT8_MAX + 1]; /* by code: a whole message, or nothing */
    bool seen[UINT8_MAX + 1];
    bool heard[2];            /* by Direction: a sound Sprite v1 message */
    bool heard_known_keys[2]; /* likewise: a payload of Hytopia */
    bool has_records;         /* some object of those was a msgpackr record */
    Map *map;
} Seed;

void seed_init(Seed *seed);
void seed_free(Seed *seed);
Sink seed_sink(Seed *seed);
