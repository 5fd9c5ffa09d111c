/* The report's tables with a row for each connection. */
#pragma once

#include "tui/cli/options.h"

typedef ARRAY(Connection *) ConnectionList;

/* `all` counts those that are not shown too. */
void add_connections_table(Buffer *out, Format format, const ConnectionList *shown, uint64_t all);

/* How steady the server was in play, and how each ended. */
void add_gaps_table(Buffer *out, Format format, const ConnectionList *shown);
