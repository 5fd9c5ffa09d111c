/* Where frames and packets come from. */
#pragma once

#include <stdatomic.h>

#include "analyzer/input/input_options.h"

typedef enum {
    RUN_BUSY,
    RUN_IDLE, /* nothing to read now: poll run_fd(), and step again within 100 ms */
    RUN_DONE,
    RUN_FAILED, /* what was read before has still reached the sink */
} RunStatus;

typedef struct Source Source;

struct Source {
    void *state;
    RunStatus (*step)(void *state, Error *error);
    void (*free)(void *state); /* and the source with it */

    int fd;
    double progress;
    bool live;
    atomic_bool stopping; /* finish with what is at hand. A sink may set it, on another thread */
};

/* These return null on failure. */
Source *files_open(const InputOptions *options, Dissector *dissector, Error *error);
Source *interface_open(const InputOptions *options, Dissector *dissector, Error *error);
Source *url_open(const InputOptions *options, Dissector *dissector, Error *error);
