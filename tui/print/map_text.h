/* A map in words, for 80 columns. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/map/map.h"

/* Adds whole lines: the format, each layer with its size and ratio, and the histogram by name. */
void add_map_summary(Buffer *out, const Map *map);
