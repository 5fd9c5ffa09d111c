/* Why an object does not show. */
#pragma once

#include <stddef.h>

/* The first that holds. */
typedef enum {
    HIDDEN_NOT,
    HIDDEN_NO_SPRITE,
    HIDDEN_NO_PIXELS,
    HIDDEN_NO_VIEWPORT,
    HIDDEN_TRANSPARENT,
    HIDDEN_OFF_VIEWPORT,
    HIDDEN_COVERED,
    HIDDEN_UNKNOWN, /* the scene is past SCENE_MOST_WORK */
} Hidden;

/* Each name from HIDDEN_NO_SPRITE on, and then null. */
const char *hidden_choice(size_t index);
const char *hidden_name(Hidden hidden); /* null for HIDDEN_NOT */
const char *hidden_in_words(Hidden hidden);
