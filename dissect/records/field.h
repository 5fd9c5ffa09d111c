/* Names and byte ranges of fields. Parsers list them only on request, for the detail pane and the
 * mutator. */
#pragma once

#include "dissect/base/memory.h"

typedef enum {
    FIELD_GROUP, /* holds the fields that follow it at a greater depth */
    FIELD_UNSIGNED,
    FIELD_SIGNED,
    FIELD_BYTES,
    FIELD_TEXT,
    FIELD_REAL,
    FIELD_WORD, /* `word` says it all, as for true and null */
} FieldKind;

typedef struct {
    Bytes name;
    FieldKind kind;
    uint8_t depth;
    Bytes bytes;   /* where it lies in the packet */
    Bytes content; /* of text: without its length prefix */
    int64_t number;
    double real;
    const char *word; /* what the value means, or null */
} Field;

typedef struct {
    ARRAY(Field) list;
    uint8_t depth; /* of the next field */
} Fields;

enum {
    /* Enough to read and to mutate. Fields past it are left out. */
    MOST_FIELDS = 20000,
};

static inline void fields_add(Fields *fields, Field field)
{
    field.depth = fields->depth;
    if (fields->list.count < MOST_FIELDS)
        PUSH(fields->list, field);
}
