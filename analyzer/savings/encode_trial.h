/* What `repack --all` would save. Each distinct init is repacked whole, with swaps, while there
 * are few; every other sprite is repacked by itself, or estimated from those like it. */
#pragma once

#include "analyzer/repack/play.h"
#include "analyzer/savings/ledger.h"

typedef struct {
    Play play;
    RepackOptions options;
    Table inits; /* what each sprite of one saves, by the digest of them all */
    uint64_t raw_bytes, unexamined;
} EncodeTrial;

void encode_trial_init(EncodeTrial *trial, const RepackOptions *options);
void encode_trial_add(EncodeTrial *trial, Connection *connection, Sprite *sprite, bool is_init);
void encode_trial_end_init(EncodeTrial *trial, SavingsLedger *ledger, Connection *connection);

/* False if the options' progress has cancelled it. */
bool encode_trial_finish(EncodeTrial *trial, SavingsLedger *ledger);
void encode_trial_free(EncodeTrial *trial);
