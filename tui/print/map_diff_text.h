/* The difference between two maps, for people and for scripts. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/gates/map_diff.h"

void add_map_diff_text(Buffer *out, const MapDiff *diff);
void add_map_diff_markdown(Buffer *out, const MapDiff *diff);

/* Adds members to an object that is open. */
void put_map_diff_json(JsonWriter *json, const MapDiff *diff);
