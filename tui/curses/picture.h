/* An image on the terminal: two pixels a cell in colour, or else characters. */
#pragma once

#include "analyzer/picture/image.h"
#include "analyzer/picture/scene.h"
#include "tui/curses/paint.h"

enum {
    MOST_PALETTE_COLORS = 256,
};

typedef struct {
    int level;   /* each doubles the size that fits */
    double x, y; /* of the centre, as a share of the image off its middle */
} Zoom;

/* Zeroed, it is empty. */
typedef struct {
    Image image;
    Phrase title;
    Phrase absence; /* why there is no image */
    Phrase name;    /* for a file, without the ending; never from the wire */
    Zoom zoom;
    uint32_t palette[MOST_PALETTE_COLORS]; /* as RGBA in memory */
    size_t colors;                         /* one more than fit if there are more */
} Picture;

/* The caller still owns `sprite`, which may be null. */
Picture picture_of_sprite(const Sprite *sprite, uint16_t id);
Picture picture_of_scene(const Scene *scene, uint32_t connection, uint64_t packet_number);
Picture picture_copy(const Picture *picture);
void picture_free(Picture *picture);

/* The image alone, or with its title and palette. */
void picture_draw_image(const Picture *picture, Box box);
void picture_draw(const Picture *picture, Box box);

/* The cells that an area of the image takes when it is drawn in `box`. Its width is 0 for none. */
Box picture_locate(const Picture *picture, Box box, Area area);

/* For +, -, 0, and H, J, K and L. */
void picture_zoom(Picture *picture, int key);
