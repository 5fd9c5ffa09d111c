/* One pass over an input of any kind, into a sink. Every command and the view are built on it. */
#pragma once

#include "analyzer/input/outcome.h"
#include "analyzer/input/source.h"
#include "analyzer/words/error.h"

typedef struct Run Run;

/* `options` must outlast the run. Null on failure. */
Run *run_open(const InputOptions *options, Sink sink, Error *error);
void run_free(Run *run);

/* Does a bounded amount of work and does not block. */
RunStatus run_step(Run *run, Error *error);

/* Ends the input here. Later steps deliver what is left and come to RUN_DONE. */
void run_stop(Run *run);

/* For a sink's own long work during a step. */
Brake run_brake(Run *run);
const Crew *run_crew(const Run *run);

int run_fd(const Run *run);

bool run_is_live(const Run *run);

/* From 0 to 1, or below 0 where the size is unknown. */
double run_progress(const Run *run);

/* The input, for a title: without secrets, and safe to print. */
const char *run_name(const Run *run);
const char *run_short_name(const Run *run); /* without a file's folders */

/* Rows count their times from here. */
Nanos run_start_time(const Run *run);
Stamp run_now(const Run *run);

const Outcome *run_outcome(const Run *run);

/* Reads bytes exactly as if they were a file. `options->names` is not used. */
bool run_bytes(const InputOptions *options, Bytes content, Sink sink, Outcome *outcome,
               Error *error);
