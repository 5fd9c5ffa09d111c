/* Holds the first events of a connection until its protocol is known. A protocol is chosen once, so
 * one bad packet cannot change it. */
#pragma once

#include "dissect/session/session.h"

/* From here on the connection carries packets, in which `secrets` are masked. `known` skips
 * detection and may be null. */
void session_upgrade(Session *session, const Protocol *known, Nanos time);
