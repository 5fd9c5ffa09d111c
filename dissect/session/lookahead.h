/* Holds the first events of a game whose init is known only by its packets' sizes, until the
 * largest of them is known. */
#pragma once

#include "dissect/session/session.h"

/* For a protocol with an `init_lookahead`. Any audition follows it. */
void lookahead_begin(Session *session);
