/* A voxel world of our own: an island with hills, trees and a hut. */
#pragma once

#include "dissect/map/map.h"

/* `edge` is its width and depth in blocks. A `grown` one has a taller hut. */
Map *island_new(int32_t edge, bool grown);
