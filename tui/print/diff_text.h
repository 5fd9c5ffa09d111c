/* The difference between two inits, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/gates/diff.h"
#include "dissect/base/text.h"
#include "tui/cli/options.h"

/* `top` is how many items, or 0 for a screenful. */
void add_endpoint_diff(Buffer *out, Format format, const EndpointDiff *diff, size_t top);
void put_endpoint_diff(JsonWriter *json, const EndpointDiff *diff);

/* "+4.2%", or nothing from a size of 0. */
Phrase growth_in_percent(uint64_t old_bytes, int64_t growth);
