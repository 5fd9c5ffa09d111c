/* Turns the options of `audit`, and each line of its --budgets, into clauses and checks. */
#pragma once

#include "analyzer/gates/audit.h"
#include "tui/cli/options.h"

bool budgets_read(Audit *audit, const Options *options, Error *error);
