/* What `savings` prints. */
#pragma once

#include "analyzer/savings/savings.h"
#include "tui/cli/options.h"

/* `name` is the input's. */
void savings_add_text(Buffer *out, const Savings *savings, const char *name,
                      const Options *options);
void savings_add_json(Buffer *out, const Savings *savings, bool is_complete);
