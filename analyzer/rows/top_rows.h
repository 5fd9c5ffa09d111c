/* The first rows of a sort, out of any number. Ties go by key, and absent values come last. */
#pragma once

#include "analyzer/rows/columns.h"

typedef struct TopRows TopRows;

typedef struct {
    uint64_t key;
    Value value; /* owns the start of its text */
    const TopRows *owner;
} RankedRow;

/* Set the first three. It must not move once it has rows. */
struct TopRows {
    ValueKind kind;
    bool descending;
    size_t most;
    ARRAY(RankedRow) rows; /* in order after top_rows_settle() */
    size_t settled;
    bool cut;
};

/* Keys must rise from call to call. */
void top_rows_offer(TopRows *top, uint64_t key, Value value);
void top_rows_settle(TopRows *top);

/* After settling. Returns whether any row went. */
bool top_rows_forget_before(TopRows *top, uint64_t key);
void top_rows_free(TopRows *top);
