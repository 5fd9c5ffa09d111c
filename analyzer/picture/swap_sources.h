/* Turns the definitions of a connection into Sprites, keeping only those that a later palette swap
 * could need. */
#pragma once

#include "analyzer/picture/sprite.h"
#include "dissect/records/records.h"

/* One sink of a run may call it, for every definition in order. The caller releases the result. */
Sprite *swap_sources_define(Connection *connection, const Message *message);
