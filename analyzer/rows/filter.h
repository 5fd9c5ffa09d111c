/* The language of --filter, --require, --deny and the view's filter bar. */
#pragma once

#include "analyzer/rows/columns.h"

typedef struct Filter Filter;

/* Null on a mistake. The error's first line says what it is, and the next two point at it. */
Filter *filter_parse(const char *text, const RowType *type, Error *error);
void filter_free(Filter *filter);

/* A null filter matches every row. */
bool filter_matches(const Filter *filter, const Row *row);

/* Whether the filter reads this column. */
bool filter_uses(const Filter *filter, const char *column);
