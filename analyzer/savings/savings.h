/* What each change would save, alone, on the server's packets. */
#pragma once

#include "analyzer/savings/deflate_trial.h"
#include "analyzer/savings/encode_trial.h"
#include "analyzer/savings/pixel_trials.h"
#include "dissect/records/sink.h"

typedef struct {
    uint64_t bytes, connections;
    SavingsLedger ledger;
    DeflateTrial deflate;
    EncodeTrial encode;
    PixelTrials pixels;
} Savings;

/* `savings` must stay where it is. */
void savings_init(Savings *savings, const RepackOptions *options);
Sink savings_sink(Savings *savings);

/* Once the run has ended. False if the options' progress has cancelled it. */
bool savings_finish(Savings *savings);
void savings_free(Savings *savings);

enum {
    MOST_SAVING_LABELS = 20,
};

typedef struct {
    SavingKind kind;
    bool is_sampled;
    uint64_t bytes;
    struct {
        Bytes label; /* folded, and not escaped */
        uint64_t bytes;
    } labels[MOST_SAVING_LABELS];
    size_t label_count;
} Saving;

/* Fills in those that save anything, largest first, and returns how many that is. */
size_t savings_rank(const Savings *savings, Saving ranked[SAVING_KINDS]);
