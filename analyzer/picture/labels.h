/* The labels of one connection's sprites, so that an object can be shown and filtered by its own.
 */
#pragma once

#include "dissect/records/records.h"

/* One sink of a run may call it, for every message in order. Keeps the start of a definition's
 * label. For an object it returns its sprite's, and else zeroed Bytes. */
Bytes labels_follow(Connection *connection, const Message *message);
