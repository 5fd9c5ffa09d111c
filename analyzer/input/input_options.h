/* What to read, and how. */
#pragma once

#include "analyzer/input/outcome.h"
#include "analyzer/os/guard.h"
#include "dissect/session/dissector.h"

typedef ARRAY(const char *) Strings;

typedef struct {
    const char *const *names; /* files, "-", or URLs, which are visited in turn */
    size_t name_count;
    const char *interface;
    const char *capture_filter;
    const char *write_path;
    Strings keylog_paths; /* without any, $SSLKEYLOGFILE */
    Strings headers;      /* "Name: value", for a URL */
    const char *ca_path;
    Nanos duration;     /* 0 for no end */
    bool from_client;   /* a raw packet is the client's */
    Nanos patience;     /* for a URL to answer; 0 for the usual */
    bool only_loopback; /* likewise */
    bool not_promiscuous;
    bool is_on_screen;      /* keys are answered between two steps */
    bool stop_after_init;   /* for a URL without a duration */
    bool writes_files;      /* so live capture must keep the right to */
    DissectOptions dissect; /* a URL is joined as its audience would */
    Guard *guard;           /* learns of further inputs, and is asked about `write_path` */
    /* Whether the user wants a stop. It is asked only during a step that takes too long, which is
     * then cut short. */
    Brake stop_request;
} InputOptions;

bool name_is_url(const char *name);
bool input_is_url(const InputOptions *options);

/* An interface, a URL or a pipe. */
bool input_is_live(const InputOptions *options);

/* A sentence for an input without game traffic. */
const char *why_no_game(const InputOptions *options, const Outcome *outcome);
