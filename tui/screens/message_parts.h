/* The picture and the bytes of a stored message, for the screens that list or show one. */
#pragma once

#include "tui/screens/screen.h"

/* Of a sprite definition, of the sprite that an object shows, or of a screen frame. */
bool picture_of_message(const Store *store, uint64_t key, Picture *picture);

void save_message(View *view, uint64_t key);
