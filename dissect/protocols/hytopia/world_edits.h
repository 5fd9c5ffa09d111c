#pragma once

#include "dissect/records/records.h"

/* Hytopia's `edit_world`. */
bool hytopia_edit_world(const Packet *packet, Map **world);
