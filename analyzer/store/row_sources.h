/* Where the view's tables get their rows. A row has a key, and keys are in the order of the input.
 */
#pragma once

#include "analyzer/rows/columns.h"
#include "analyzer/store/definitions.h"

typedef struct {
    uint64_t first, end;
} KeyRange;

/* Zeroed, it takes in everything. */
typedef struct {
    uint32_t connection;
    bool one_packet;
    uint64_t packet;
    const void *subject; /* the Diff or Map whose parts are listed */
} Scope;

typedef struct RowSource RowSource;

/* A row lasts until the next is loaded. */
typedef struct {
    const RowSource *source;
    Scope scope;
    PacketReader packets;
    bool wants_labels; /* of objects, which take time to look up */
    LabelCache *labels;
    FactCache *facts;
    FieldPaths field_paths;
    Sprite *sprite;
    Buffer scratch;
    uint64_t hint;
} RowReader;

struct RowSource {
    const RowType *(*type)();
    KeyRange (*range)(const RowReader *reader);
    /* Whether a key is in scope. The same holds up to `*end`. Null if all always are. */
    bool (*covers)(RowReader *reader, uint64_t key, uint64_t *end);
    bool (*load)(RowReader *reader, uint64_t key, Row *row);
    /* Whether a row can change, or come, after later ones were read. May be null. */
    bool (*changes)(const char *column);
    /* The first row from a packet on. Null for rows that are not in time. */
    uint64_t (*first_from)(const Store *store, uint64_t packet);
    bool sparse; /* `covers` matters even without a connection in scope */
    bool cheap;  /* no row takes long */
};

/* `item` is a StoredConnection, a PacketReader, nothing, a Definition, a StoredFinding and a
 * StoredMap. */
extern const RowSource connection_source, packet_source, message_source, sprite_source,
    finding_source, map_source;
/* `item` is a Chunk, and a DiffRow. */
extern const RowSource chunk_source, diff_source;

extern const RowType connection_rows, stored_packet_rows;

RowReader row_reader(const RowSource *source, const Store *store, Scope scope);
void row_reader_free(RowReader *reader);

/* False for a row that is no longer kept. */
static inline bool row_reader_load(RowReader *reader, uint64_t key, Row *row)
{
    *row = (Row){.start_time = reader->packets.store->start_time,
                 .field_paths = &reader->field_paths,
                 .scratch = &reader->scratch};
    return reader->source->load(reader, key, row);
}
