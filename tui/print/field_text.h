/* The report's table of the costliest fields. */
#pragma once

#include "analyzer/report/summary.h"
#include "analyzer/rows/field_sums.h"
#include "tui/cli/options.h"

/* `top` is how many rows, or 0 for what fits a screen. */
void add_fields_table(Buffer *out, Format format, const FieldSums *fields, const PathSummary *total,
                      size_t top);
