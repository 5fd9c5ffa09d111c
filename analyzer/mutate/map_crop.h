/* A small, sound part of a map that still has one of everything. */
#pragma once

#include "dissect/map/map.h"

/* What the seed lacks, such as a rotated block or a unit, is made up. */
Map *map_crop(const Map *seed);
