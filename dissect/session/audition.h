/* --sprites-off and --sprites-on. Whether a client is a bot is known only once it sends Sprites Off
 * or its init ends, and no sink may hear of it before. Until then a stand-in reads the connection
 * unheard, and its events are kept for the real session. */
#pragma once

#include "dissect/session/session.h"

/* For a session that has just been found to speak a game's protocol. */
Audition *audition_new(const Session *session);

/* Each of these may decide, and then sets `session->audition` to NULL. */
void audition_add_packet(Session *session, const Packet *packet);
void audition_add_loss(Session *session, Loss loss);
void audition_add_finding(Session *session, const Finding *finding);

/* Decides on what there is. */
void audition_close(Session *session);
