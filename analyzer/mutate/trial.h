/* Runs someone's decoder on mutants, several at a time. */
#pragma once

#include "analyzer/mutate/batch.h"
#include "analyzer/words/shell_words.h"

enum {
    MOST_JOBS = 256,
};

typedef enum {
    ENDING_ACCEPTED,
    ENDING_REJECTED,
    ENDING_CRASHED,
    ENDING_HUNG,
} Answer;

typedef struct {
    Answer ending;
    int code; /* the exit code of a rejection, or the signal of a crash */
} Response;

typedef struct {
    const Words *command;
    const char *extension;
    size_t jobs; /* from 1 to MOST_JOBS */
    Nanos timeout;
    int output; /* a descriptor for what the decoder prints, or -1 to drop it */
    /* Returning false cancels. */
    bool (*progress)(void *context, double fraction);
    void *context;
} TrialOptions;

/* Sets a response for each mutant. However it ends, it leaves no process or file behind. Only one
 * trial may run at a time. */
bool trial_run(const TrialOptions *options, const Mutant *mutants, size_t count,
               Response *responses, Error *error);

/* Ends the decoders of a running trial and removes their files. Safe in a signal handler. */
void trial_abandon(void);

/* Makes a new folder of the user's own in the scratch folder, and adds its name to `path`. */
bool private_folder_make(Buffer *path, Error *error);

/* "exit code 2", "signal 11 (Segmentation fault)" or "no answer in time". */
Phrase response_words(Response response);
