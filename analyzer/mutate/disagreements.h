/* Where a decoder and the validator part ways. */
#pragma once

#include "analyzer/mutate/response.h"

typedef enum {
    DISPUTE_CRASHES,
    DISPUTE_HANGS,
    DISPUTE_WRONG_PIXELS,
    DISPUTE_ACCEPTS_MALFORMED,
    DISPUTE_REJECTS_VALID,
    DISPUTE_NONE,
} Dispute;

/* All mutants of one cause on which the decoder went wrong in one way. */
typedef struct {
    Dispute dispute;
    Phrase rule;   /* a code, what the decoder lacks, or else what was changed */
    bool is_adler; /* it is that part of its rule */
    size_t count;
    size_t smallest;   /* its place in the batch */
    Response response; /* to that one */
} Disagreement;

typedef ARRAY(Disagreement) Disagreements;

/* Ordered by kind, and then by rule. A mutant whose errors are all `allowed` may be accepted. */
Disagreements disagreements_find(const Batch *batch, const Response *responses,
                                 const bool allowed[FINDING_COUNT]);

/* "accepts-malformed" */
const char *dispute_name(Dispute dispute);

/* A group of that one mutant. */
Disagreement disagreement_of(const Batch *batch, size_t index, Response response);
