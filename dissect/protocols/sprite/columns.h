/* Sprite v1 messages as rows. */
#pragma once

#include "dissect/records/message.h"

/* Adds the names of the buttons that are held, such as "up+A", to an empty summary. */
void add_held_buttons(Buffer *out, uint8_t buttons);
