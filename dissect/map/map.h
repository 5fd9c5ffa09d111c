/* A map, whatever format it came in. */
#pragma once

#include "dissect/dissector.h"

struct MapFormat {
    const char *name;
};

/* NULL if there is none of that name. */
const MapFormat *map_format_by_name(Bytes name);

/* Every format, ending with NULL. */
extern const MapFormat *const map_formats[];

typedef struct {
    const MapFormat *format;     /* skips detection */
    const TileCodes *tile_codes; /* NULL for the game's own */
    bool is_file;                /* worth a closer look than a passing body or packet */
} MapOptions;

/* All faults of one code: the first in words that are safe to print, and how many there were. */
typedef struct {
    FindingCode code;
    uint64_t count;
    char *text;
} MapFault;

struct Map {
    uint32_t references;
    const MapFormat *format;
    char *path;      /* of the request, or NULL; freed with the map */
    uint32_t offset; /* of its message, in a packet */
    uint64_t wire_bytes;
    bool over_limit;
    ARRAY(MapFault) faults;
};

Map *map_retain(Map *map);
void map_release(Map *map);
bool map_has_errors(const Map *map);
