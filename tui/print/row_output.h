/* The output of every row command: filter, group, sort, cut, and print. Without --sort, --top or
 * --group-by, rows are printed as they come. */
#pragma once

#include "analyzer/rows/filter.h"
#include "tui/cli/command.h"

typedef struct RowOutput RowOutput;

/* Null if an option does not fit the columns. */
RowOutput *row_output_new(const Options *options, const RowType *type, Error *error);

/* Both fill in the row's `scratch`. The second applies the first itself, and returns the same. */
bool row_output_accepts(RowOutput *output, Row *row);
bool row_output_add(RowOutput *output, Row *row);

/* Prints what was held and frees the output. After a failed read, no rows give no header. */
void row_output_finish(RowOutput *output, bool read);
