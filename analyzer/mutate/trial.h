/* Runs someone's decoder on mutants, several at a time. */
#pragma once

#include "analyzer/mutate/response.h"
#include "analyzer/words/shell_words.h"

enum {
    MOST_JOBS = 256,
};

typedef struct {
    const Words *command;
    size_t jobs; /* from 1 to MOST_JOBS */
    Nanos timeout;
    bool compares_pixels;
    bool is_persistent; /* a decoder reads a path a line, and answers a line */
    /* Returning false cancels. */
    bool (*progress)(void *context, double fraction);
    void *context;
} TrialOptions;

typedef struct {
    /* A decoder that refuses everything would seem right about every malformed mutant, so it must
     * first accept the unchanged one. If it does not, `responses` mean nothing. */
    Response to_unchanged;
    Buffer printed; /* the start of what it printed for that */
    Response *responses;
} TrialResult;

/* However it ends, it leaves no process or file behind. Only one trial may run at a time. */
bool trial_run(const TrialOptions *options, const Batch *batch, TrialResult *result, Error *error);
void trial_result_free(TrialResult *result);

/* Ends the decoders of a running trial and removes their files. Safe in a signal handler. */
void trial_abandon();
