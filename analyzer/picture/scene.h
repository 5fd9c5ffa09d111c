/* What a client shows: the layers, objects and sprites of one connection, or its last Bitscreen
 * frame. */
#pragma once

#include "analyzer/picture/sprite.h"

typedef struct Scene Scene;

Scene *scene_new();
void scene_free(Scene *scene);

/* The copy shares the sprites. */
Scene *scene_copy(const Scene *scene);

/* Messages that change nothing on the screen are ignored. */
void scene_apply(Scene *scene, const Message *message);

/* Null for an id that is not defined. */
Sprite *scene_sprite(const Scene *scene, uint16_t id);
uint32_t scene_object_count(const Scene *scene);

/* Visits the objects in no particular order, and then returns null. `*place` starts at 0. */
const Object *scene_next_object(const Scene *scene, uint32_t *place);
Layer scene_layer(const Scene *scene, uint8_t id);

/* The last Bitscreen frame, or no bytes. */
Bytes scene_last_screen(const Scene *scene);
