/* Where frames and packets come from. Private to run.c and this folder. */
#pragma once

#include "analyzer/input/run.h"

typedef struct Source Source;

/* The first member of each kind of source. */
struct Source {
    RunStatus (*step)(Source *source, Error *error);
    void (*free)(Source *source);

    int fd;
    double progress;
    bool live;
    bool stopping; /* set by the run: finish with what is at hand */
};

/* These return NULL on failure. */
Source *files_open(const InputOptions *options, Dissector *dissector, Error *error);
Source *interface_open(const InputOptions *options, Dissector *dissector, Error *error);
Source *url_open(const InputOptions *options, Dissector *dissector, Error *error);
