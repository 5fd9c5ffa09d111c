/* Budgets and rules, checked on every game connection. */
#pragma once

#include "analyzer/input/run.h"
#include "analyzer/rows/filter.h"
#include "dissect/base/table.h"

typedef enum {
    CHECK_INIT,
    CHECK_PACKET,
    CHECK_SPRITE,
    CHECK_RATE,
    CHECK_REQUIRE,
    CHECK_DENY,
} CheckKind;

typedef struct {
    CheckKind kind;
    uint64_t limit;      /* bytes, for a budget */
    bool is_proxy_limit; /* the default, for the protocols that have one */
    const char *expression;
    Filter *filter;
    /* What was seen. */
    uint64_t connections, breaches; /* that it applied to, and that broke it */
    uint64_t partly_seen;           /* of those, not all captured */
    uint64_t worst;                 /* bytes, or matching messages */
} Check;

typedef struct {
    ARRAY(Check) checks;
    Run *const *run;
    void *context;
    /* Each gets a sentence about one connection. */
    void (*breach)(void *context, const char *sentence);
    void (*unseen)(void *context, const char *sentence);
    Table watches;
    Buffer scratch;
} Audit;

/* Set the members above `watches` first. Uses `packet`, `messages`, `map` and `closed`. */
Sink audit_sink(Audit *audit);

/* Also frees the checks. */
void audit_free(Audit *audit);

/* Its option, such as "--max-init". */
const char *check_name(CheckKind kind);
