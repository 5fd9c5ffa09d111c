/* The screen of one map, for the screen of a world to build on. */
#pragma once

#include "tui/screens/screens.h"

typedef struct {
    const Map *map;
    int64_t height, drawn_height;
    Picture picture;
} Atlas;

/* `state` is an Atlas. */
void atlas_draw(View *view, void *state, Box box, Box status);
void atlas_change_height(View *view, void *state, int64_t down);
void atlas_act(View *view, void *state, int press);

/* The map, or its content, is another. */
void atlas_show(Atlas *atlas, const Map *map);
