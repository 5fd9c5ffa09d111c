#include "samples/canvas.h"

Canvas canvas_new(int width, int height)
{
    Canvas canvas = {width, height};
    buffer_fill(&canvas.plane, 0, (size_t)width * (size_t)height);
    return canvas;
}

static bool is_inside(const Canvas *canvas, int x, int y)
{
    return x >= 0 && y >= 0 && x < canvas->width && y < canvas->height;
}

uint8_t canvas_get(const Canvas *canvas, int x, int y)
{
    return is_inside(canvas, x, y) ? canvas->plane.data[y * canvas->width + x] : 0;
}

void canvas_dot(Canvas *canvas, int x, int y, uint8_t ink)
{
    if (is_inside(canvas, x, y))
        canvas->plane.data[y * canvas->width + x] = ink;
}

void canvas_box(Canvas *canvas, int x, int y, int width, int height, uint8_t ink)
{
    for (int i = 0; i < width * height; i++)
        canvas_dot(canvas, x + i % width, y + i / width, ink);
}

void canvas_oval(Canvas *canvas, int x, int y, int x_radius, int y_radius, uint8_t ink)
{
    /* The extra half pixel keeps single pixels from sticking out at the four ends. */
    int wide = x_radius * x_radius + x_radius, high = y_radius * y_radius + y_radius;
    for (int dy = -y_radius; dy <= y_radius; dy++)
        for (int dx = -x_radius; dx <= x_radius; dx++)
            if (dx * dx * high + dy * dy * wide <= wide * high)
                canvas_dot(canvas, x + dx, y + dy, ink);
}

void canvas_stamp(Canvas *canvas, int x, int y, const char *rows)
{
    for (int column = 0; *rows; rows++, column++) {
        if (*rows == ' ') {
            column = -1;
            y++;
        } else if (*rows != '.') {
            canvas_dot(canvas, x + column, y, (uint8_t)(*rows - (*rows <= '9' ? '0' : 'a' - 10)));
        }
    }
}

void canvas_write(Canvas *canvas, int x, int y, const char *text, uint8_t ink)
{
    static const char known[] = "0123456789AEGILV";
    /* One octal digit a row. */
    static const uint16_t glyphs[] = {075557, 026227, 071747, 071317, 055711, 074717,
                                      074757, 071122, 075757, 075717, 025755, 074647,
                                      034553, 072227, 044447, 055552};
    for (; *text; text++, x += 4) {
        const char *found = strchr(known, *text);
        for (int bit = 0; found && bit < 15; bit++)
            if (glyphs[found - known] >> (14 - bit) & 1)
                canvas_dot(canvas, x + bit % 3, y + bit / 3, ink);
    }
}

uint32_t noise(int x, int y)
{
    uint32_t mixed = (uint32_t)x * 0x9e3779b1U ^ (uint32_t)y * 0x85ebca6bU;
    mixed = (mixed ^ mixed >> 15) * 0x2c1b3c6dU;
    return mixed ^ mixed >> 13;
}
