/* What a gate found, in sentences, and the exit code that follows from them. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/words/finding_groups.h"
#include "tui/cli/command.h"

typedef ARRAY(char *) Sentences;

typedef struct {
    Sentences faults, unseen;
    uint64_t fault_count, unseen_count; /* also those too many to keep */
} Verdict;

void verdict_fault(Verdict *verdict, const char *format, ...) PRINTF_LIKE(2, 3);
void verdict_unseen(Verdict *verdict, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a fault for each group of findings that fails, after `prefix`. */
void verdict_add_findings(Verdict *verdict, const Options *options, FindingGroups *findings,
                          const char *prefix);

/* Adds what game traffic is missing, after `prefix`. */
void verdict_add_missing(Verdict *verdict, const Outcome *outcome, const char *prefix);

Exit verdict_exit(const Verdict *verdict);
void verdict_print(const Verdict *verdict, Format format);

/* Adds "result", "faults" and "unseen" to an open object. */
void verdict_put_json(const Verdict *verdict, JsonWriter *json);

void verdict_free(Verdict *verdict);
