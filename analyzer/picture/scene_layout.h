/* Where Bitworld's client puts each layer in its window. */
#pragma once

#include "dissect/protocols/sprite/parse.h"

enum {
    /* A larger viewport is scaled down to this. */
    SCENE_MOST_SIDE = 2048,
};

typedef struct {
    Layer layer;
    double x, y, scale;
} PlacedLayer;

typedef struct {
    uint32_t width, height;
    PlacedLayer layers[LAYER_COUNT]; /* in drawing order */
    size_t count;
} SceneLayout;

bool layer_is_map(const Layer *layer);

/* Orders and places `layout->layers`, and picks the smallest window that does them justice. */
void scene_lay_out(SceneLayout *layout);
