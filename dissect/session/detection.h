/* Holds the first events of a connection until its protocol is known, then passes them on in
 * order. A protocol is chosen once, so one bad packet cannot change it. */
#pragma once

#include "dissect/session/session.h"

EarlyQueue *early_new(void);

/* Each of these may decide the protocol, and then sets `session->early` to NULL. */
void early_add_packet(Session *session, const Packet *packet);
void early_add_loss(Session *session, Loss loss);
void early_add_finding(Session *session, const Finding *finding);
void early_tick(Session *session, Nanos now);

/* Decides on what there is. */
void early_close(Session *session);
