/* Recognises and decodes a map that is fed in pieces, through any layers of compression. */
#pragma once

#include "dissect/codec/decoder.h"
#include "dissect/map/map.h"

typedef struct MapReader MapReader;

/* `outer` is a Content-Encoding, or CODEC_NONE. */
MapReader *map_reader_new(MapOptions options, Codec outer);

/* Returns false once the bytes are known to be no map. Feeding on then costs nothing. */
bool map_reader_feed(MapReader *reader, Bytes piece);

/* Frees the reader. Returns null if the bytes were no map. */
Map *map_reader_finish(MapReader *reader);

/* The same for bytes that are all at hand. */
Map *map_read(Bytes bytes, MapOptions options);

/* Whether a file starts like the early .chunks.bin, which has no magic and no counts. */
bool map_is_legacy_chunks(Bytes head);
