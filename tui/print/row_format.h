/* One row of any table in any format. */
#pragma once

#include "analyzer/rows/columns.h"
#include "tui/cli/options.h"

/* The line of titles, where the format has one. */
void row_add_header(Buffer *out, Format format, const RowType *type);

/* With its line break, except for FORMAT_JSON, whose rows the caller joins. */
void row_add(Buffer *out, Format format, const RowType *type, const Row *row, Buffer *scratch);

void row_add_json(Buffer *out, const RowType *type, const Row *row);
