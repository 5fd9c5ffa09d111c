/* --group-by: one row for each value of a column, with a count and sums. */
#pragma once

#include "analyzer/rows/columns.h"

typedef struct RowGroups RowGroups;

RowGroups *row_groups_new(const RowType *type, const Column *key);
void row_groups_free(RowGroups *groups);

void row_groups_add(RowGroups *groups, const Row *row);

/* A row's `item` is what row_groups_at() returns. */
const RowType *row_groups_type(const RowGroups *groups);

size_t row_groups_count(const RowGroups *groups);
const Value *row_groups_at(RowGroups *groups, size_t index);
