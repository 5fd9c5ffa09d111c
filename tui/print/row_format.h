/* One row of any table in any format. */
#pragma once

#include "analyzer/rows/columns.h"
#include "tui/cli/options.h"

typedef struct RowWriter RowWriter;

RowWriter *row_writer_new(Format format, const RowType *type);
void row_writer_free(RowWriter *writer);

/* The line of titles, where the format has one. */
void row_writer_add_header(const RowWriter *writer, Buffer *out);

/* With its line break, except for FORMAT_JSON, whose rows the caller joins. */
void row_writer_add(RowWriter *writer, Buffer *out, const Row *row);
