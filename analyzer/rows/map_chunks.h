/* The chunks of a voxel map, as rows of `messages`. */
#pragma once

#include "dissect/map/map.h"
#include "dissect/records/protocol.h"

/* Visits one MESSAGE_MAP_CHUNK for each chunk. Its size is what it takes in the innermost layer. */
void map_visit_chunks(const Map *map, MessageVisitor *visit, void *context);
