/* Finds where a connection's init ends, from the role that its protocol gives each packet. */
#pragma once

#include "dissect/session/state.h"

void init_open(Session *session);

/* For server packets while the init is open. The first sets `packet->init`. */
void init_before_packet(Session *session, Packet *packet);
void init_after_packet(Session *session);

/* Server packets were lost. */
void init_lose(Session *session, Loss loss);

void init_close(Session *session, Nanos now);
