/* The report for people, as text or Markdown. */
#pragma once

#include "analyzer/report/summary.h"
#include "analyzer/words/finding_groups.h"
#include "tui/cli/options.h"

/* `span` follows the size, as in " in 3.00 s". */
void add_headline(Buffer *out, Format format, const char *name, Phrase span,
                  const Summary *summary);

/* Each adds one table. `top` is how many rows, or 0 for what fits a screen. */
void add_paths_table(Buffer *out, Format format, const Summary *summary, size_t top);
void add_types_table(Buffer *out, Format format, const PathSummary *total, size_t top);
void add_encodings_table(Buffer *out, Format format, const Summary *summary);
void add_labels_table(Buffer *out, Format format, const Totals *totals, uint64_t all_bytes,
                      size_t top);
void add_unread_table(Buffer *out, Format format, const Summary *summary);
void add_waste_table(Buffer *out, Format format, const PathSummary *total);
void add_largest_table(Buffer *out, Format format, const Totals *totals, size_t top);

/* Sorts the groups. */
void add_findings_list(Buffer *out, Format format, FindingGroups *findings, size_t top);
