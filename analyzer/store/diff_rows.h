/* A Diff as rows: each endpoint, and then what changed in it. */
#pragma once

#include "analyzer/gates/diff.h"

typedef struct {
    const EndpointDiff *endpoint;
    const DiffItem *item; /* null for the endpoint's own row */
} DiffRow;

/* The subject of `diff_source`. */
typedef ARRAY(DiffRow) DiffRows;

/* The caller frees the items. */
DiffRows diff_rows_of(const Diff *diff);
