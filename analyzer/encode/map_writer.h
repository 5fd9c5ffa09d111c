/* What the writers of the map formats share. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/encode/map.h"
#include "dissect/base/text.h"

/* Writes one layer at a time, the innermost first. */
typedef struct {
    const Map *map;
    MapStyle style;
    Buffer layer;
    JsonWriter json; /* into `layer` */
    Buffer inner;    /* the layer that this one is to hold */
} MapWriter;

/* The value to write next. */
static inline int64_t writer_field(MapWriter *writer, SiteKind kind, const char *name,
                                   int64_t value)
{
    const MapTamper *tamper = writer->style.tamper;
    return tamper ? tamper->field(tamper->context, kind, name, value, writer->layer.size) : value;
}

/* Moves the layer to `inner`, and begins the next. */
void writer_end_layer(MapWriter *writer, const char *name);

/* Makes a layer of `inner` under the style's codec. */
void writer_compress(MapWriter *writer);

void write_varint(MapWriter *writer, SiteKind kind, const char *name, int64_t value);
void write_zigzag(MapWriter *writer, SiteKind kind, const char *name, int64_t value);
void write_fixed(MapWriter *writer, SiteKind kind, const char *name, int64_t value, size_t size);

/* `key` is null in an array. */
void write_json_number(MapWriter *writer, const char *key, SiteKind kind, const char *name,
                       int64_t value);
void write_json_text(MapWriter *writer, const char *key, const char *name, const char *text);

/* Writes an object whose members each come from a function. The list ends with null. */
typedef void MemberWriter(MapWriter *writer);
void write_json_object(MapWriter *writer, const char *key, MemberWriter *const *members);

/* The chunks that hold a block, with the first twice if the style says so. Start `*place` at 0. */
const Chunk *writer_next_chunk(const MapWriter *writer, size_t *place);
uint64_t writer_chunk_count(const MapWriter *writer);

typedef void BlockWriter(MapWriter *writer, Position at, Block block, void *context);

/* Returns how many blocks the chunk lists. With `write` as null it only counts. */
uint32_t write_blocks_of(MapWriter *writer, const Chunk *chunk, BlockWriter *write, void *context);

/* Whether the list of block types has this id. */
bool writer_has_type(const MapWriter *writer, unsigned id);
void write_block_types(MapWriter *writer);
void write_options(MapWriter *writer);

/* How many cells to write for a chunk: 4096, unless a mutator says otherwise. */
unsigned writer_cell_count(MapWriter *writer);
int64_t writer_cell(MapWriter *writer, const Chunk *chunk, unsigned cell);

/* Each leaves the whole payload in `inner`. */
void write_hytopia_map(MapWriter *writer);
void write_chunks_json(MapWriter *writer);
void write_varint_map(MapWriter *writer);
void write_mcb1(MapWriter *writer);
void write_hytchunk(MapWriter *writer);
void write_wire_packet(MapWriter *writer);
void write_cwt_map(MapWriter *writer);
void write_cwt_index(MapWriter *writer);
