/* Budgets and rules, checked on every game connection. */
#pragma once

#include "analyzer/gates/clauses.h"
#include "analyzer/gates/verdict.h"
#include "analyzer/input/run.h"
#include "analyzer/rows/filter.h"

typedef enum {
    CHECK_INIT,
    CHECK_PACKET,
    CHECK_SPRITE,
    CHECK_RATE,
    CHECK_GAP,
    CHECK_REQUIRE,
    CHECK_DENY,
} CheckKind;

typedef struct {
    CheckKind kind;
    size_t clause;       /* its index */
    uint64_t limit;      /* of a budget: bytes, or for a gap Nanos */
    bool is_proxy_limit; /* the default, for the protocols that have one */
    char *expression;
    Filter *filter;
    /* What was seen. */
    uint64_t connections, breaches; /* that it applied to, and that broke it */
    uint64_t partly_seen;           /* of those, not all captured */
    uint64_t worst;                 /* as `limit`, or matching messages */
} Check;

typedef struct {
    Clauses clauses; /* the first is the command line's */
    ARRAY(Check) checks;
    Run *const *run;
    FindingGroups findings; /* those that fail */
    Verdict verdict;
    FieldPaths field_paths;
    Buffer scratch;
} Audit;

/* Set `clauses`, `checks` and `run` first, and zero the rest. */
Sink audit_sink(Audit *audit);

/* Once the run has ended: adds the findings that fail, and all that was not seen. */
void audit_conclude(Audit *audit, const InputOptions *input);

/* Also frees the checks. */
void audit_free(Audit *audit);

/* Its option, such as "--max-init". */
const char *check_name(CheckKind kind);
