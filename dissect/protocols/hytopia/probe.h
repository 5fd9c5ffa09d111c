/* Tells Hytopia's packets from other MessagePack. Each is the Protocol's member of that name. */
#pragma once

#include "dissect/records/protocol.h"

bool hytopia_probe(const Evidence *evidence);
bool hytopia_starts_packet(Bytes head, Direction *from);
bool hytopia_frames(const Packet *packet);
