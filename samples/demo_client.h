/* What the demo server plays to one client. */
#pragma once

#include "analyzer/serve/guest.h"

typedef struct {
    bool encoded;
    uint32_t ticks;
    double megabits; /* a second, or 0 for no padding */
} DemoSettings;

/* Plays until the ticks, the time or the client run out, and prints the counts. */
void demo_play(void *settings, Guest *guest);
