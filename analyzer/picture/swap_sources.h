/* Turns the definitions of all connections into Sprites, keeping only those that a later palette
 * swap could need. */
#pragma once

#include "analyzer/picture/sprite.h"
#include "dissect/base/table.h"
#include "dissect/records/records.h"

typedef struct {
    Table by_connection;
} SwapSources;

SwapSources swap_sources_new(void);
void swap_sources_free(SwapSources *sources);

/* The caller releases the result. */
Sprite *swap_sources_define(SwapSources *sources, const Connection *connection,
                            const Message *message);
void swap_sources_close(SwapSources *sources, const Connection *connection);
