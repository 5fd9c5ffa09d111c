/* Going to a time, by its key or by --at. */
#pragma once

#include "tui/screens/screen.h"

void ask_time(View *view, void *state, int press);

/* Goes to `view->awaited` once the input has come that far. */
void await_moment(View *view);
