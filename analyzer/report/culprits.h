/* The sprites behind a broken budget, in words. */
#pragma once

#include "analyzer/report/totals.h"

/* Adds `lead` and the costliest few, unless there are none. */
void name_culprits(Buffer *out, const Totals *totals, const char *lead);
