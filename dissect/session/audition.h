/* --sprites-off and --sprites-on. Whether a client is a bot is known only once it sends Sprites Off
 * or its init ends, and no sink may hear of it before. Until then a stand-in reads the connection
 * unheard, and its events are kept for the real session. */
#pragma once

#include "dissect/session/session.h"

/* For a session that has just adopted a protocol. Does nothing unless it is a game, and an audience
 * was chosen. */
void audition_begin(Session *session);
