/* The field tree of a Hytopia message. */
#pragma once

#include "dissect/records/field.h"

/* `bytes` is a packet's MessagePack. A faulty message is listed as far as it can be read. */
void hytopia_list_fields(Bytes bytes, uint32_t offset, Fields *fields);
