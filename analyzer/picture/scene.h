/* What a client shows: the layers, objects and sprites of one connection, or its last Bitscreen
 * frame. */
#pragma once

#include "analyzer/picture/image.h"
#include "analyzer/picture/sprite.h"

enum {
    /* A larger viewport is scaled down to this. */
    SCENE_MOST_SIDE = 2048,
    /* Pixels decoded and blended for one picture. */
    SCENE_MOST_WORK = 1 << 28,
};

typedef struct Scene Scene;

Scene *scene_new(void);
void scene_free(Scene *scene);

/* The copy shares the sprites. */
Scene *scene_copy(const Scene *scene);

/* Messages that change nothing on the screen are ignored. */
void scene_apply(Scene *scene, const Message *message);

/* NULL for an id that is not defined. */
Sprite *scene_sprite(const Scene *scene, uint16_t id);
uint32_t scene_object_count(const Scene *scene);

/* Sets `image`, which the caller then frees. Fails where there is nothing to draw, or too much. */
bool scene_draw(const Scene *scene, Image *image, Error *error);
