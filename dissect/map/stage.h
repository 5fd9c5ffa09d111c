/* A map is read by a chain of stages, each of which takes bytes in pieces. Those that decompress
 * feed the next, and the last fills the map. */
#pragma once

#include "dissect/codec/decoder.h"
#include "dissect/map/map.h"

/* What the stages of one payload share. */
struct Reading {
    MapOptions options;
    Map *map;          /* its format is null until one claims the bytes */
    unsigned unwraps;  /* layers of compression so far */
    bool refused;      /* the bytes are no map */
    bool passed_trial; /* they were taken for Brotli */
};

typedef struct {
    /* Returns false when it wants no more. */
    bool (*feed)(void *state, Bytes piece);
    /* Frees the state. Unless `whole`, a fault that is already noted has cut the bytes short. */
    void (*finish)(void *state, bool whole);
} StageType;

/* A zeroed Stage takes nothing. */
struct Stage {
    const StageType *type;
    void *state;
    Map *map;
    size_t layer; /* its place in the map's layers, from 1; 0 for none */
    bool stopped;
};

/* A stage with a name is one of the map's layers. */
Stage stage_new(Map *map, const char *name, const StageType *type, void *state);
bool stage_feed(Stage *stage, Bytes piece);
void stage_finish(Stage *stage, bool whole);

typedef Stage StageMaker(Reading *reading, const void *argument);

/* Decompresses into the stage that `make` gives. With CODEC_NONE it is that stage. */
Stage unwrap_stage(Reading *reading, Codec codec, StageMaker *make, const void *argument);

/* Gathers up to `limit` bytes for a format that is read all at once. */
typedef void WholeReader(Reading *reading, Bytes bytes, bool whole);
Stage gather_stage(Reading *reading, const char *name, size_t limit, WholeReader *read);

/* Whether a format whose signs are also found in other programs' data may claim what it has read:
 * a file always, and passing traffic only if nothing is wrong with it. */
static inline bool reading_allows_guess(const Reading *reading)
{
    return reading->options.is_file || !map_has_errors(reading->map);
}

/* Brotli can make a gigabyte of two kilobytes. What is slow to parse or must be held whole is
 * therefore limited by the size of the payload so far. */
uint64_t parse_allowance(const Map *map);
void fault_parse_allowance(Map *map);

void fault_trailing_bytes(Map *map, uint64_t count, const char *after);

/* For the MapFormat of each JSON format. */
bool json_map_starts(Bytes head, const MapOptions *options);
Stage json_map_stage(Reading *reading);

enum {
    /* How much a format's `starts` is given, unless the payload is shorter. */
    MAP_HEAD_BYTES = 64 * 1024,
};
