/* One decoder process of a trial, with the mutant in its hands. Private to analyzer/mutate/. */
#pragma once

#include "analyzer/mutate/trial.h"

typedef struct {
    const TrialOptions *options;
    volatile pid_t pid;        /* also its process group; 0 while there is none */
    int input, output, errors; /* our ends of its streams, or -1 */
    Buffer path, printed, complaints;
    const Mutant *mutant; /* null while idle */
    Nanos deadline;
} DecoderJob;

DecoderJob decoder_job_new(const TrialOptions *options, const char *path);

/* Starts a process, unless a persistent one is there. */
bool decoder_job_give(DecoderJob *job, const Mutant *mutant, Nanos patience, Error *error);

/* Never blocks. Returns whether the mutant has its response, and the job is idle. */
bool decoder_job_collect(DecoderJob *job, Response *response);

/* Lets a persistent decoder see the end of its input, and waits for it until the deadline. */
void decoder_job_dismiss(DecoderJob *job, Nanos deadline);
void decoder_job_free(DecoderJob *job);
