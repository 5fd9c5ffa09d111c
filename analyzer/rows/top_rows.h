/* The first rows of a sort, out of any number. Ties go by key, and absent values come last. */
#pragma once

#include "analyzer/rows/columns.h"
#include "dissect/base/ranking.h"

typedef struct {
    uint64_t key;
    Value value;
    Bytes line; /* whatever its caller keeps of the row. It is copied, as is the value's text */
} RankedRow;

typedef struct {
    ValueKind kind;
    bool descending;
    Ranking rows; /* of RankedRow */
} TopRows;

/* `top` must not move afterwards. Settle, read and free its `rows` as any Ranking. */
void top_rows_init(TopRows *top, ValueKind kind, bool descending, size_t most);

/* Only for a row that ranking_admits(). */
void top_rows_add(TopRows *top, RankedRow row);

/* Returns whether any row went. */
bool top_rows_forget_before(TopRows *top, uint64_t key);

static inline const RankedRow *top_rows_at(const TopRows *top, size_t index)
{
    return ranking_at(&top->rows, index);
}
