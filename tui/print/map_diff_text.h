/* The difference between two maps, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/gates/map_diff.h"
#include "tui/cli/options.h"

void add_map_diff(Buffer *out, Format format, const MapDiff *diff);

/* Adds members to an object that is open. */
void put_map_diff_json(JsonWriter *json, const MapDiff *diff);
