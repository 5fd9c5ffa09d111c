/* The columns of each kind of row. Every output format, the filter, sorting and the view read these
 * tables and nothing else. */
#pragma once

#include "analyzer/picture/pixel_facts.h"
#include "analyzer/rows/field_paths.h"
#include "analyzer/words/error.h"
#include "dissect/records/records.h"
#include "dissect/records/value.h"

/* Each table reads the members that its kind of row has. */
typedef struct {
    Nanos start_time;
    const Connection *connection;
    const Packet *packet;
    const Message *message;
    const Finding *finding;
    const Map *map;
    const Sprite *sprite; /* with `facts`, for the columns that need pixels */
    FactCache *facts;
    FieldPaths *field_paths; /* with `message` */
    Bytes label;             /* of an object's sprite, where known; else zeroed */
    bool is_counted; /* its bytes are part of an earlier row's, as a chunk's are of its message's */
    Buffer *scratch; /* each computed text replaces the last */
    const void *item; /* for a table that is private to one command or screen */
} Row;

/* How one set of messages fills a column. */
typedef struct {
    const MessageSet *set;
    Value (*get)(const Message *message);
} ColumnPart;

typedef struct {
    const char *name;
    ValueKind kind;
    Value (*get)(const Row *row); /* read it through column_value() */
    unsigned width;               /* in text output; 0 leaves it out there */
    bool always;                  /* JSON has it as null where it is absent */
    bool text_only;               /* a digest of other columns, which machine formats leave out */
    bool unsummed;                /* a count that means nothing when added up */
    bool is_duration;             /* and not a point in time */
    const char *(*choice)(size_t index); /* the values that a text can have, then null */
    /* Without `get` it is the protocols' own, and these end with a zeroed one. */
    const ColumnPart *parts;
    size_t index; /* without either, a row's `item` is an array of Values, and this is its place */
} Column;

static inline Value column_value(const Column *column, const Row *row)
{
    if (column->get)
        return column->get(row);
    if (!column->parts)
        return ((const Value *)row->item)[column->index];
    assert(row->message);
    for (const ColumnPart *part = column->parts; part->set; part++)
        if (part->set == row->message->type->set)
            return part->get(row->message);
    return NO_VALUE;
}

typedef struct {
    const char *name;
    const Column *columns;
    size_t count;
} RowType;

extern const RowType field_rows, finding_rows, map_rows, object_rows, packet_rows;

/* These take in the columns of every protocol. */
const RowType *message_rows();
const RowType *sprite_rows();

/* Null if there is none. The error then lists the columns. `error` may be null. */
const Column *column_find(const RowType *type, Bytes name, Error *error);

/* Reads KEY, KEY:asc or KEY:desc. */
bool sort_parse(const RowType *type, const char *text, const Column **column, bool *downward,
                Error *error);

/* An absent value comes before every other. */
int value_compare(ValueKind kind, Value a, Value b);

/* For people: thousands apart, text escaped, nothing for an absent value. */
void value_format(Buffer *out, ValueKind kind, Value value);

static inline bool kind_is_text(ValueKind kind)
{
    return kind == KIND_TEXT || kind == KIND_JSON;
}

static inline bool column_sorts_downward(const Column *column)
{
    ValueKind kind = column->kind;
    return kind == KIND_COUNT || kind == KIND_SIZE || kind == KIND_RATIO || column->is_duration;
}

/* Columns that several tables share. */
Value column_conn(const Row *row);
Value column_path(const Row *row);
Value column_time(const Row *row);
Value column_frame(const Row *row);
Value column_packet(const Row *row);
Value column_from(const Row *row);
Value column_init(const Row *row);
Value column_datagram(const Row *row);
Value column_gap(const Row *row);
Value column_packet_bytes(const Row *row);
Value column_packet_wire_bytes(const Row *row);
const char *direction_choice(size_t index);
