/* Sprite v1 and its old layout as rows of the protocol table. */
#pragma once

#include "dissect/records/protocol.h"

extern const Protocol protocol_sprite_v1, protocol_sprite_v0;
