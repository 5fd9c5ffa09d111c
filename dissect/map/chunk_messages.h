/* The chunks of a voxel map, as messages. */
#pragma once

#include "dissect/map/map.h"
#include "dissect/records/message.h"

extern const MessageSet chunk_messages;

/* Visits one message for each chunk. Its size is what it takes in the innermost layer. */
void map_visit_chunks(const Map *map, MessageVisitor *visit, void *context);
