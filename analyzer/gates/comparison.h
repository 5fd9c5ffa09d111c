/* Two inputs, what differs between them, and whether the gates of `diff` let it pass. */
#pragma once

#include "analyzer/gates/diff.h"
#include "analyzer/gates/init_input.h"
#include "analyzer/gates/map_diff.h"

/* Set `rules` and zero the rest, then read `old` and `new`. */
typedef struct {
    const GateRules *rules;
    InitInput old, new;
    Diff inits;
    MapDiff maps;
    bool has_maps;
    Verdict verdict;
    Sentences remarks; /* that the user should hear, though no gate depends on them */
    const char *doubt; /* why the differences in hand may be the recording's, or null */
} Comparison;

/* `ignored` are globs of labels. Fails for maps of different kinds. */
bool comparison_run(Comparison *comparison, const Strings *ignored, Error *error);
void comparison_free(Comparison *comparison);

/* Whether any gate was asked for. */
bool comparison_is_gated(const Comparison *comparison);
