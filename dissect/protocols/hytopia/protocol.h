/* Hytopia's wire protocol as a row of the protocol table. */
#pragma once

#include "dissect/records/protocol.h"

extern const Protocol protocol_hytopia;
