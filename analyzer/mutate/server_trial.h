/* Sends a client's mutants to a running server, each on a connection of its own. */
#pragma once

#include "analyzer/input/input_options.h"
#include "analyzer/mutate/trial.h"

/* `server` has its URL as the one name, and `options` gives the timeout and the progress. It stops
 * at the first mutant after which the server does not answer, and sets `*sent` to how many that is.
 * Only that one can have another response than ANSWER_ACCEPTED. */
bool server_trial_run(const InputOptions *server, const TrialOptions *options, const Batch *batch,
                      Response *last, size_t *sent, Error *error);
