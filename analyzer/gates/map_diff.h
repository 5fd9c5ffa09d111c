/* What differs between two maps, whatever their formats. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/map/map.h"

typedef enum {
    PART_BLOCKS, /* or the tiles of a grid */
    PART_UNITS,
    PART_PROPERTIES,
    PART_TYPES, /* entries of a type table */
    PART_COUNT,
} MapPart;

typedef struct {
    uint64_t added, removed, changed;
} Changes;

typedef struct {
    Position origin;
    Changes changes;
} ChunkChanges;

typedef struct {
    const Map *old, *new;
    Changes parts[PART_COUNT];
    /* Around all changes that have a place. A tile's y is in `y`, and its z is 0. */
    bool has_bounds;
    Position min, max;
    ARRAY(ChunkChanges) chunks; /* those that changed, most changes first */
    ARRAY(char *) examples;     /* the first changes in words, safe to print */
} MapDiff;

/* Fails for maps of different kinds. The maps must outlast the result. */
bool map_diff(const Map *old, const Map *new, MapDiff *diff, Error *error);
void map_diff_free(MapDiff *diff);

static inline uint64_t changes_total(Changes changes)
{
    return changes.added + changes.removed + changes.changed;
}

uint64_t map_diff_total(const MapDiff *diff);
