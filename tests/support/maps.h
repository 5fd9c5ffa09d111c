/* Maps and their payloads, from the arena. */
#pragma once

#include "analyzer/encode/map.h"
#include "dissect/map/reader.h"
#include "tests/support/arena.h"

/* Null where the bytes are no map. */
Map *maps_keep(Map *map);
Map *maps_file(Bytes bytes);
Map *maps_traffic(Bytes bytes);
Map *maps_as(Bytes bytes, const MapFormat *format);
Map *maps_in_pieces(Bytes bytes, Codec outer, size_t piece_size);

/* The text with each ' as ", which spares JSON in C its backslashes. */
[[gnu::format(printf, 1, 2)]]
Bytes maps_json(const char *format, ...);

Bytes maps_encode(const Map *map, const MapFormat *format, MapStyle style);
Bytes maps_compress(Bytes bytes, Codec codec);

/* Random blocks on both sides of zero, with names. */
Map *maps_world(size_t blocks, bool rotated);

/* The codes of the faults in order, or "no map". */
const char *maps_codes(const Map *map);

/* The codes, texts and counts of the faults, the layers and the totals. */
const char *maps_summary(const Map *map);
bool maps_says(const Map *map, const char *words);
bool maps_same_content(const Map *a, const Map *b);

#define assert_map_codes(map, codes) assert_string_equal(maps_codes(map), codes)
