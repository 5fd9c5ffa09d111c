/* Collects and prints the report. The view also prints one when a live capture is interrupted. */
#pragma once

#include "analyzer/report/totals.h"
#include "analyzer/rows/field_sums.h"
#include "tui/cli/options.h"

typedef struct Report Report;

/* `run` is where the run will be once it is open. */
Report *report_new(Run *const *run);
void report_free(Report *report);

Sink report_sink(Report *report);
const Totals *report_totals(const Report *report);
const FieldSums *report_fields(const Report *report);

/* Once the run has ended. */
void report_print(Report *report, Format format);
