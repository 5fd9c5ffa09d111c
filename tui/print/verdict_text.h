/* A verdict, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "tui/cli/command.h"

/* Markdown is for the start of a document, and text for the end. */
void verdict_print(const Verdict *verdict, Format format);

/* Returns the exit code. Unless the output is on a terminal, also says why a gate did not pass. */
Exit verdict_conclude(const Verdict *verdict);

/* Adds "result", "faults" and "unseen" to an open object. */
void verdict_put_json(const Verdict *verdict, JsonWriter *json);
