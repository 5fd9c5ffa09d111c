/* The objects of a scene: their list beside the picture, and their marks on it. */
#pragma once

#include "analyzer/picture/scene_picture.h"
#include "tui/screens/screens.h"

/* Zeroed, it is closed and empty. */
typedef struct {
    bool is_open;
    SceneObjects objects;
    uint64_t selected, top;
    uint16_t selected_id; /* which it stays on from one moment to the next */
} ObjectPane;

void object_pane_fill(ObjectPane *pane, const Scene *scene);
void object_pane_move(ObjectPane *pane, int64_t lines);
void object_pane_search(View *view, ObjectPane *pane, bool forward);

/* Draws the picture too, with labels on the boxes of sprites without pixels. */
void object_pane_draw(ObjectPane *pane, const Picture *picture, Box box);

/* For the selection, in the scene after this packet. They may say why not, and return null. */
Screen *object_history_screen(View *view, const ObjectPane *pane, uint64_t packet);
Screen *object_sprite_screen(View *view, const ObjectPane *pane, uint64_t packet);
