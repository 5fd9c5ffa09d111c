/* An input that is read for its inits, as each side of a diff is. */
#pragma once

#include "analyzer/gates/inits.h"
#include "analyzer/gates/verdict.h"
#include "analyzer/input/run.h"

typedef struct {
    Inits inits;
    InputOptions options;
    Run *run;
    FindingGroups findings;
    Sink sinks[2];
} InitInput;

/* The caller then opens `run` on `options` and this sink. `input` must stay where it is. */
Sink init_input_begin(InitInput *input, const InputOptions *options);
void init_input_free(InitInput *input);

/* Adds its failing findings, and what of its inits was not seen. */
void init_input_judge(InitInput *input, const GateRules *rules, Verdict *verdict);

/* Whether what was not read may hold another endpoint, or the first init of one. */
bool may_lack_inits(const Inits *inits, const Outcome *outcome);
