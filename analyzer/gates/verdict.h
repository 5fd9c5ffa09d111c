/* What a gate found, in sentences, and the ruling that follows from them. */
#pragma once

#include "analyzer/input/outcome.h"
#include "analyzer/words/finding_groups.h"

typedef struct {
    bool given, is_percent;
    double amount;
} Growth;

/* What fails a gate. */
typedef struct {
    bool fails[FINDING_COUNT];
    Growth max_growth;
    bool same_pixels, same_labels, same_content;
} GateRules;

typedef enum {
    RULING_PASS,
    RULING_FAIL,
    RULING_INCOMPLETE, /* nothing wrong was seen, but not all was seen */
} Ruling;

typedef ARRAY(char *) Sentences;

typedef struct {
    Sentences faults, unseen;
    uint64_t fault_count, unseen_count; /* also those too many to keep */
} Verdict;

[[gnu::format(printf, 2, 3)]]
void verdict_fault(Verdict *verdict, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
void verdict_unseen(Verdict *verdict, const char *format, ...);

/* Adds a fault for each group of findings that fails, after `prefix`. Without `rules`, all do. */
void verdict_add_findings(Verdict *verdict, const GateRules *rules, FindingGroups *findings,
                          const char *prefix);

/* Adds what game traffic is missing, after `prefix`. */
void verdict_add_missing(Verdict *verdict, const Outcome *outcome, const char *prefix);

Ruling verdict_ruling(const Verdict *verdict);

/* What `validate` makes of a pass over an input. */
Ruling outcome_ruling(const Outcome *outcome, const GateRules *rules);

void verdict_free(Verdict *verdict);
