/* One pass over an input of any kind, into a sink. Every command and the view are built on it. */
#pragma once

#include "analyzer/os/guard.h"
#include "analyzer/words/error.h"
#include "dissect/session/dissector.h"

typedef ARRAY(const char *) Strings;

typedef struct {
    const char *const *names; /* files, "-", or one ws:// or wss:// URL */
    size_t name_count;
    const char *interface;
    const char *capture_filter;
    const char *write_path;
    Strings keylog_paths; /* without any, $SSLKEYLOGFILE */
    Strings headers;      /* "Name: value", for a URL */
    const char *ca_path;
    Nanos duration;   /* 0 for no end */
    bool from_client; /* a raw packet is the client's */
    bool not_promiscuous;
    bool stop_after_init;   /* for a URL without a duration */
    bool writes_files;      /* so live capture must keep the right to */
    DissectOptions dissect; /* a URL is joined as its audience would */
    Guard *guard;           /* learns of further inputs, and is asked about `write_path` */
    /* Whether the user wants a stop. It is asked only during a step that takes too long, which is
     * then cut short. */
    Brake stop_request;
} InputOptions;

/* What a pass has seen, as far as the exit code depends on it. */
typedef struct {
    uint64_t by_code[FINDING_COUNT]; /* without other programs' findings beside a game */
    uint64_t by_severity[3];
    uint64_t connections;
    bool saw_game;
    bool missing;    /* some game traffic was not captured or not read */
    Balance balance; /* which says what. These two are set at the end */
} Outcome;

typedef enum {
    RUN_BUSY,
    RUN_IDLE, /* nothing to read now: poll run_fd(), and step again within 100 ms */
    RUN_DONE,
    RUN_FAILED, /* what was read before has still reached the sink */
} RunStatus;

bool name_is_url(const char *name);
bool input_is_url(const InputOptions *options);

/* An interface, a URL or a pipe. */
bool input_is_live(const InputOptions *options);

typedef struct Run Run;

/* `options` must outlast the run. NULL on failure. */
Run *run_open(const InputOptions *options, Sink sink, Error *error);
void run_free(Run *run);

/* Does a bounded amount of work and does not block. */
RunStatus run_step(Run *run, Error *error);

/* Ends the input here. Later steps deliver what is left and come to RUN_DONE. */
void run_stop(Run *run);

/* For a sink's own long work during a step. */
Brake run_brake(Run *run);

int run_fd(const Run *run);

bool run_is_live(const Run *run);

/* From 0 to 1, or below 0 where the size is unknown. */
double run_progress(const Run *run);

/* The input, for a title: without secrets, and safe to print. */
const char *run_name(const Run *run);

/* Rows count their times from here. */
Nanos run_start_time(const Run *run);
Stamp run_now(const Run *run);

const Outcome *run_outcome(const Run *run);

/* Reads bytes exactly as if they were a file. `options->names` is not used. */
bool run_bytes(const InputOptions *options, Bytes content, Sink sink, Outcome *outcome,
               Error *error);
