/* The columns of each kind of row. Every output format, the filter, sorting and the view read these
 * tables and nothing else. */
#pragma once

#include "analyzer/picture/pixel_facts.h"
#include "analyzer/words/error.h"
#include "dissect/records/records.h"

typedef enum {
    KIND_NUMBER, /* an id or a coordinate: sorts upward */
    KIND_COUNT,  /* adds up, and sorts downward, as do the next two */
    KIND_SIZE,
    KIND_RATIO,
    KIND_TIME, /* in Nanos, shown as seconds */
    KIND_TEXT,
    KIND_FLAG,
    KIND_JSON, /* text that is a JSON object or array */
} Kind;

typedef struct {
    bool present;
    union {
        int64_t integer;
        double real; /* KIND_RATIO */
        Bytes text;  /* KIND_TEXT, KIND_JSON; may point into the row's scratch */
    };
} Value;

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
    Bytes label;      /* of an object's sprite, where known; else zeroed */
    Buffer *scratch;  /* each computed text replaces the last */
    const void *item; /* for a table that is private to one command or screen */
} Row;

typedef struct {
    const char *name;
    Kind kind;
    Value (*get)(const Row *row);
    unsigned width; /* in text output; 0 leaves it out there */
    bool always;    /* JSON has it as null where it is absent */
    bool text_only; /* a digest of other columns, which machine formats leave out */
    bool unsummed;  /* a count that means nothing when added up */
    const char *(*choice)(size_t index); /* the values that a text can have, then NULL */
} Column;

typedef struct {
    const char *name;
    const Column *columns;
    size_t count;
} RowType;

extern const RowType message_rows, sprite_rows, finding_rows, map_rows;

/* NULL if there is none. The error then lists the columns. `error` may be NULL. */
const Column *column_find(const RowType *type, Bytes name, Error *error);

/* Reads KEY, KEY:asc or KEY:desc. */
bool sort_parse(const RowType *type, const char *text, const Column **column, bool *downward,
                Error *error);

/* An absent value comes before every other. */
int value_compare(Kind kind, Value a, Value b);

/* For people: thousands apart, text escaped, nothing for an absent value. */
void value_format(Buffer *out, Kind kind, Value value);

static inline bool kind_is_text(Kind kind)
{
    return kind == KIND_TEXT || kind == KIND_JSON;
}

static inline bool kind_sorts_downward(Kind kind)
{
    return kind == KIND_COUNT || kind == KIND_SIZE || kind == KIND_RATIO;
}

#define NO_VALUE ((Value){.present = false})

static inline Value integer_value(int64_t integer)
{
    return (Value){.present = true, .integer = integer};
}

static inline Value count_value(uint64_t count)
{
    return integer_value((int64_t)count);
}

static inline Value bytes_value(Bytes text)
{
    return (Value){.present = true, .text = text};
}

static inline Value text_value(const char *text)
{
    return text ? bytes_value(bytes_of_text(text)) : NO_VALUE;
}

static inline Value ratio_value(uint64_t raw, uint64_t wire)
{
    return wire ? (Value){.present = true, .real = (double)raw / (double)wire} : NO_VALUE;
}

/* Columns that several tables share. */
Value column_conn(const Row *row);
Value column_path(const Row *row);
Value column_time(const Row *row);
Value column_frame(const Row *row);
Value column_packet(const Row *row);
Value column_from(const Row *row);
const char *direction_choice(size_t index);
