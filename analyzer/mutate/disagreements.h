/* Where a decoder and the validator part ways. */
#pragma once

#include "analyzer/mutate/trial.h"

typedef enum {
    DISPUTE_CRASHES,
    DISPUTE_HANGS,
    DISPUTE_ACCEPTS_MALFORMED,
    DISPUTE_REJECTS_VALID,
    DISPUTE_NONE,
} Dispute;

/* All mutants of one rule on which the decoder went wrong in one way. */
typedef struct {
    Dispute dispute;
    Phrase rule; /* a code, or for mutants without a finding, what was changed */
    size_t count;
    size_t smallest;   /* its place in the batch */
    Response response; /* to that one */
} Disagreement;

typedef ARRAY(Disagreement) Disagreements;

/* Ordered by kind, and then by rule. */
Disagreements disagreements_find(const Batch *batch, const Response *responses);

/* "accepts-malformed" */
const char *dispute_name(Dispute dispute);
