/* What each change saves, in all and by label. */
#pragma once

#include "analyzer/report/totals.h"

typedef enum {
    SAVING_DEFLATE,
    SAVING_ENCODE,
    SAVING_CROP,
    SAVING_NEVER_PLACED,
    SAVING_SAME_PIXELS,
    SAVING_UNCHANGED_OBJECTS,
    SAVING_KINDS,
} SavingKind;

/* Repacking may make one sprite larger for the sake of others, so these have a sign. */
typedef struct {
    int64_t bytes[SAVING_KINDS];
} Saved;

typedef struct {
    Totals labels; /* for its folding of labels alone */
    Saved all;
    ARRAY(Saved) by_label;
    bool is_sampled[SAVING_KINDS];
} SavingsLedger;

/* `label` is from totals_label_index(). */
static inline void savings_ledger_add(SavingsLedger *ledger, SavingKind kind, uint32_t label,
                                      int64_t bytes)
{
    while (ledger->by_label.count <= label)
        PUSH(ledger->by_label, (Saved){});
    ledger->by_label.items[label].bytes[kind] += bytes;
    ledger->all.bytes[kind] += bytes;
}
