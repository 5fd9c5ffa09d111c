/* Writers of every map format, for samples, benchmarks and mutants. */
#pragma once

#include "dissect/codec/decoder.h"
#include "dissect/map/map.h"

/* What a field means, which decides where its edges are. */
typedef enum {
    SITE_CONSTANT, /* a version, a codec, a reserved field */
    SITE_COUNT,
    SITE_ID,
    SITE_COORDINATE,
    SITE_ROTATION,
    SITE_CELL,
    SITE_TEXT, /* its value is not used */
} SiteKind;

/* Lets a mutator change a map while it is written, so that all around the change stays sound. */
typedef struct {
    void *context;
    /* Returns the value to write. `offset` is where it goes in the next layer to be finished. */
    int64_t (*field)(void *context, SiteKind kind, const char *name, int64_t value, size_t offset);
    /* May change a finished layer before it is wrapped in the next. */
    void (*layer)(void *context, const char *name, Buffer *bytes);
} MapTamper;

typedef enum {
    ENVELOPE_PLUGIN,   /* version "1.0.0" */
    ENVELOPE_METHOD,   /* version 2 */
    ENVELOPE_WORLDMAP, /* hytopia.worldmap.compressed */
} Envelope;

/* The choices that a format leaves open. Each writer reads those that its format has. */
typedef struct {
    Codec codec; /* none, gzip or Brotli, where the format has compression of its own */
    Envelope envelope;
    bool keyed_cells;   /* chunk JSON: an object with keys "0" to "4095" */
    bool records;       /* MessagePack: as msgpackr writes objects */
    bool in_rows;       /* cwt-map: the newer layout */
    bool reversed_keys; /* of JSON and MessagePack objects */
    bool roomy;         /* white space and CRLF in text, and numbers in more bytes than they need */
    bool repeat_block;  /* lists the first block twice */
    bool repeat_chunk;  /* lists the first chunk, or the first entry of a table, twice */
    const MapTamper *tamper;
} MapStyle;

bool map_format_has_codec(const MapFormat *format, Codec codec);

/* The style in which a map was read, as far as the map shows it. */
MapStyle map_style_of(const Map *map);

/* `format` must be of the map's kind. MCB1 and chunk JSON leave rotations out. hytopia-wire is a
 * packet with the block types and the chunks. */
void encode_map(Buffer *out, const Map *map, const MapFormat *format, MapStyle style);

/* Adds `bytes` under gzip or Brotli, or as they are. */
void encode_compressed(Buffer *out, Bytes bytes, Codec codec);
