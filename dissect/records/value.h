/* The value of one column of one row. */
#pragma once

#include "dissect/base/bytes.h"

typedef enum {
    KIND_NUMBER, /* an id or a coordinate: sorts upward */
    KIND_COUNT,  /* adds up, and sorts downward, as do the next two */
    KIND_SIZE,
    KIND_RATIO,
    KIND_TIME, /* in Nanos, shown as seconds */
    KIND_TEXT,
    KIND_FLAG,
    KIND_JSON, /* text that is a JSON object or array */
} ValueKind;

/* It has two words, so that it is passed in registers. Zeroed, it is absent. */
typedef union {
    Bytes text; /* KIND_TEXT, KIND_JSON; borrowed */
    struct {
        uintptr_t presence; /* not 0 if it is present, as a text's address is not */
        union {
            int64_t integer;
            double real; /* KIND_RATIO */
        };
    };
} Value;

#define NO_VALUE ((Value){.presence = 0})

static inline bool is_present(Value value)
{
    return value.presence != 0;
}

static inline Value integer_value(int64_t integer)
{
    return (Value){.presence = 1, .integer = integer};
}

static inline Value count_value(uint64_t count)
{
    return integer_value((int64_t)count);
}

static inline Value bytes_value(Bytes text)
{
    return (Value){.text = text.data ? text : NO_BYTES};
}

static inline Value text_value(const char *text)
{
    return text ? bytes_value(bytes_of_text(text)) : NO_VALUE;
}

static inline Value ratio_value(uint64_t raw, uint64_t wire)
{
    return wire ? (Value){.presence = 1, .real = (double)raw / (double)wire} : NO_VALUE;
}
