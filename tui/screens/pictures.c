/* One picture, or an old and a new one, on the whole screen. */
#include "tui/screens/screens.h"

typedef struct {
    Picture pictures[2];
    size_t count;
} Gallery;

void draw_pictures(const Picture *pictures, size_t count, Box box)
{
    if (count == 2 && box.width >= 3 * box.height) {
        picture_draw(pictures++, box_take_left(&box, (box.width - 3) / 2));
        paint_divider(&box);
    } else if (count == 2) {
        picture_draw(pictures++, box_take_top(&box, box.height / 2));
    }
    if (count)
        picture_draw(pictures, box);
}

static void draw(View *, void *state, Box box, Box status)
{
    const Gallery *gallery = state;
    draw_pictures(gallery->pictures, gallery->count, box);
    if (gallery->pictures[0].zoom.level)
        paint(&status, STYLE_FAINT,
              phrase("zoom %dx; H J K L pan", 1 << gallery->pictures[0].zoom.level).text);
}

static void zoom(View *, void *state, int press)
{
    Gallery *gallery = state;
    for (size_t i = 0; i < gallery->count; i++)
        picture_zoom(&gallery->pictures[i], press);
}

static void save(View *view, void *state, int press)
{
    const Gallery *gallery = state;
    save_picture(view, &gallery->pictures[press == 'w' ? gallery->count - 1 : 0]);
}

static void free_gallery(void *state)
{
    Gallery *gallery = state;
    for (size_t i = 0; i < gallery->count; i++)
        picture_free(&gallery->pictures[i]);
    free(gallery);
}

Screen *pictures_screen(const Picture *pictures, size_t count)
{
    static const Key keys[] = {
        ZOOM_KEYS(zoom),
        {{'w', 'W'}, "w", "save", "Save as a PNG; of two pictures, W saves the old one", save},
        {{}},
    };
    static const ScreenKind kind = {draw, free_gallery};
    Gallery *gallery = NEW(Gallery);
    for (; gallery->count < count; gallery->count++)
        gallery->pictures[gallery->count] = picture_copy(&pictures[gallery->count]);
    return screen_new(&kind, gallery, keys, phrase("picture"));
}
