/* Draws a scene, and tells from the same strokes which objects show in it. */
#pragma once

#include "analyzer/picture/hidden.h"
#include "analyzer/picture/image.h"
#include "analyzer/picture/scene.h"

enum {
    /* Pixels decoded and blended for one picture. */
    SCENE_MOST_WORK = 1 << 28,
};

/* Sets `image`, which the caller then frees. Fails where there is nothing to draw, or too much. A
 * sprite that was sent without pixels is drawn as a box. */
bool scene_draw(const Scene *scene, Image *image, Error *error);

typedef struct {
    Object object;
    Sprite *sprite; /* or null */
    Hidden hidden;
    Area area; /* in the picture; it may be empty */
} SceneObject;

typedef ARRAY(SceneObject) SceneObjects;

/* By id. They outlast the scene. */
SceneObjects scene_survey(const Scene *scene);
void scene_objects_free(SceneObjects *objects);
