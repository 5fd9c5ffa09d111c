/* The parts of an audit: the command line, and each line of a file of budgets. */
#pragma once

#include "analyzer/gates/verdict.h"
#include "dissect/session/dissector.h"

typedef struct {
    unsigned line; /* 0 for the command line, which takes every connection that is read */
    char *bare_path;
    uint32_t connection;
    Audience audience;
    GateRules rules;
    bool sets_packet_limit; /* or lifts it */
    uint64_t connections;   /* that it has taken */
} Clause;

typedef ARRAY(Clause) Clauses;

/* Takes the choice of connections from `choice`, which may be null. */
Clause clause_new(unsigned line, const DissectOptions *choice, const GateRules *rules);

bool clause_takes(const Clause *clause, const Connection *connection);

/* By the lines that take its connection, or without any by the command line. */
bool clauses_fail_on(const Clauses *clauses, const Finding *finding);

/* Whether the default limit on packets gives way to one of theirs. */
bool clauses_set_packet_limit(const Clauses *clauses, const Connection *connection);

void clauses_free(Clauses *clauses);
