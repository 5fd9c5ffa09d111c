/* A verdict, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "tui/cli/options.h"

void verdict_print(const Verdict *verdict, Format format);

/* Adds "result", "faults" and "unseen" to an open object. */
void verdict_put_json(const Verdict *verdict, JsonWriter *json);
