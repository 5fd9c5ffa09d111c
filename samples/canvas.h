/* Drawing with palette indices. Index 0 is transparent, and all drawing is clipped. */
#pragma once

#include "dissect/base/buffer.h"

typedef struct {
    int width, height;
    Buffer plane;
} Canvas;

Canvas canvas_new(int width, int height);

uint8_t canvas_get(const Canvas *canvas, int x, int y);
void canvas_dot(Canvas *canvas, int x, int y, uint8_t ink);
void canvas_box(Canvas *canvas, int x, int y, int width, int height, uint8_t ink);
void canvas_oval(Canvas *canvas, int x, int y, int x_radius, int y_radius, uint8_t ink);

/* `rows` are hex digits with '.' for no ink, and each row ends with a space. */
void canvas_stamp(Canvas *canvas, int x, int y, const char *rows);

/* Digits and the capitals of VILLAGE, 3 by 5 pixels each. */
void canvas_write(Canvas *canvas, int x, int y, const char *text, uint8_t ink);

/* The same number for the same point, on every machine. */
uint32_t noise(int x, int y);
