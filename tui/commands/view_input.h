/* The view's input, read a slice of time at a go into the store and the report, and then the input
 * that it is compared with. */
#pragma once

#include "analyzer/store/diff_rows.h"
#include "analyzer/store/store.h"
#include "tui/commands/report.h"

typedef struct {
    const Options *options;
    Store *store;
    Report *report;
    Sink sinks[3];

    Run *run, *against_run;
    Run *reading; /* one of those, or null at the end */
    bool idle;
    bool failed;
    Error failure;

    InputOptions first, against;
    Inits old, new;
    Diff diff;
    DiffRows diff_rows;
    bool compared;
} ViewInput;

/* `input` must stay where it is, and be freed even after a failure. */
bool view_input_open(ViewInput *input, const Options *options, Brake stop_request, Error *error);
void view_input_free(ViewInput *input);

/* Reads until the steady clock reaches `deadline`, or there is nothing to read. */
void view_input_read(ViewInput *input, Nanos deadline);

/* Ends the input here, so that the report and any -w file are whole. */
void view_input_stop(ViewInput *input);
