/* An input that is read for its inits, as each side of a diff is. */
#pragma once

#include "analyzer/gates/inits.h"
#include "tui/print/verdict.h"

typedef struct {
    Inits inits; /* first, so that its sink's context is also this */
    InputOptions options;
    Run *run;
    FindingGroups findings;
} InitInput;

/* Says why on failure. It must be freed either way. */
bool init_input_read(InitInput *input, const InputOptions *options);
void init_input_free(InitInput *input);

/* Adds its failing findings, and what of its inits was not seen. */
void init_input_judge(InitInput *input, const Options *options, Verdict *verdict);

/* For a URL that is left once its init is whole: says that no play was seen. */
void say_if_no_play(const InputOptions *input);

/* Whether what was not read may hold another endpoint, or the first init of one. */
bool may_lack_inits(const Inits *inits, const Outcome *outcome);
