/* The village's pictures. All but the backdrop share one palette of 16 colours. */
#pragma once

#include "samples/canvas.h"

enum {
    SCENE_WIDTH = 256,
    SCENE_HEIGHT = 160,
    BACKDROP_HEIGHT = 52,
    STREET_Y = 102, /* the middle of the street, which runs east */
    LANE_X = 112,   /* and of the lane, which runs south from it */
    PLAYER_COUNT = 4,
    TINT_COUNT = 4,
};

typedef struct {
    uint8_t rgba[16][4];
} Palette;

/* Tint 0 is daylight, and later ones go through dusk to night. */
Palette art_palette(int tint);
Palette art_player_palette(int player);

Canvas art_map();
Canvas art_player(int step);
Canvas art_name_tag(int player);
Canvas art_panel();
Canvas art_heart();
Canvas art_score(uint32_t coins);

/* RGBA, as wide as the scene. */
Buffer art_backdrop();
