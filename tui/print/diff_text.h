/* The difference between two inits, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/gates/diff.h"
#include "dissect/base/text.h"
#include "tui/cli/options.h"

/* `top` is how many items, or 0 for a screenful. */
void add_endpoint_diff(Buffer *out, Format format, const EndpointDiff *diff, size_t top);
void put_endpoint_diff(JsonWriter *json, const EndpointDiff *diff);
