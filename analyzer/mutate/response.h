/* What a decoder or a server made of one mutant. */
#pragma once

#include <signal.h>

#include "analyzer/mutate/batch.h"

typedef enum {
    ANSWER_ACCEPTED,
    ANSWER_REJECTED,
    ANSWER_CRASHED,
    ANSWER_HUNG,
} Answer;

typedef struct {
    Answer answer;
    int exit_code, signal; /* either or both are 0 */
    bool has_wrong_pixels;
    uint32_t wrong_at; /* the first of the mutant's `crcs` that it did not give, or their count */
} Response;

Response response_of_end(const siginfo_t *end);

/* `numbers` is what the decoder printed for an accepted mutant. */
void response_compare_pixels(Response *response, const Mutant *mutant, Bytes numbers);

/* Such as "exit code 2" or "no answer in time". Empty where there is no more to say. */
Phrase response_words(Response response);
