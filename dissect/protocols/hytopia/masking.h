/* Hides the connection id, with which anyone can resume a session, and the tokens inside gzip. */
#pragma once

#include "dissect/session/session.h"

/* A Protocol's `hide_secrets`, for packets that are not gzipped. */
bool hytopia_hide_secrets(const Packet *packet, Buffer *masked);

/* `content` is what the packet inflated to. If that holds a secret, this masks it there, replaces
 * the content of `masked` with a packet that holds the result, and returns true. */
bool hytopia_mask_gzip(Session *session, Bytes packet, Buffer *content, Buffer *masked);
