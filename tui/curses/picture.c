#include "tui/curses/picture.h"

#include <inttypes.h>
#include <math.h>

#include "analyzer/picture/scene_picture.h"
#include "dissect/protocols/sprite/parse.h"

enum {
    MOST_SHOWN_PIXELS = 1 << 24,
    MOST_SAMPLES = 4, /* along each side of a shrunk pixel */
    MOST_ZOOM = 8,
    MOST_PALETTE_ROWS = 4,
    DARK_SQUARE = 0x1c,
    LIGHT_SQUARE = 0x30,
};

/* Where the image lies in a box that is measured in half cells. */
typedef struct {
    const Image *image;
    double scale, left, top;
} Placement;

static void collect_colors(Picture *picture)
{
    const Buffer *rgba = &picture->image.rgba;
    uint16_t recent[1024] = {}; /* by hash: where in the palette such a colour was last */
    for (size_t at = 0; at < rgba->size && picture->colors <= MOST_PALETTE_COLORS; at += 4) {
        uint32_t color;
        memcpy(&color, rgba->data + at, sizeof color);
        uint16_t *index = &recent[hash_number(color, 10)];
        if (*index < picture->colors && picture->palette[*index] == color)
            continue;
        for (*index = 0; *index < picture->colors && picture->palette[*index] != color;)
            ++*index;
        if (*index < picture->colors)
            continue;
        picture->colors++;
        if (*index < MOST_PALETTE_COLORS)
            picture->palette[*index] = color;
    }
}

static void find_palette(Picture *picture, const SpriteDefinition *definition)
{
    PalettePayload parts;
    if ((definition->encoding == ENCODING_INDEXED || definition->encoding == ENCODING_SWAP) &&
        sprite_read_palette(definition, &parts)) {
        memcpy(picture->palette, parts.palette.data, parts.palette.size);
        picture->colors = parts.colors;
    } else {
        collect_colors(picture);
    }
}

Picture picture_of_sprite(const Sprite *sprite, uint16_t id)
{
    Picture picture = {.title = phrase("sprite %u", id), .name = phrase("sprite-%u", id)};
    if (!sprite) {
        picture.absence = phrase("No definition of this sprite was seen.");
        return picture;
    }
    const SpriteDefinition *definition = &sprite->definition;
    picture.title = phrase("sprite %u, %ux%u %s", id, definition->width, definition->height,
                           definition->label.size ? text_quote(definition->label).text : "");
    if (definition->encoding == ENCODING_PIXEL_FREE)
        picture.absence = phrase("It was sent without pixels.");
    else if (sprite->has_pixels && sprite_pixel_count(definition) > MOST_SHOWN_PIXELS)
        picture.absence = phrase("It is too large to show. `export --sprites` writes it.");
    else if (sprite_decode(sprite, &picture.image.rgba))
        picture.image = (Image){definition->width, definition->height, picture.image.rgba};
    else
        picture.absence = phrase("Its pixels are faulty, or rest on a sprite that was not seen.");
    if (!picture.image.width)
        image_free(&picture.image);
    find_palette(&picture, definition);
    return picture;
}

Picture picture_of_scene(const Scene *scene, uint32_t connection, uint64_t packet_number)
{
    Picture picture = {.title = phrase("scene after packet %" PRIu64, packet_number),
                       .name = phrase("scene-%u-%" PRIu64, connection, packet_number)};
    Error error;
    if (!scene_draw(scene, &picture.image, &error))
        picture.absence = phrase("%.120s", error.text);
    return picture;
}

Picture picture_copy(const Picture *picture)
{
    Picture copy = *picture;
    copy.image.rgba = (Buffer){};
    buffer_add(&copy.image.rgba, buffer_bytes(&picture->image.rgba));
    return copy;
}

void picture_free(Picture *picture)
{
    image_free(&picture->image);
    *picture = (Picture){};
}

static double edge(double room, double size, double pan)
{
    double centred = (room - size) / 2;
    return floor(size <= room ? centred : fmin(0, fmax(room - size, centred - pan * size)));
}

static Placement place(const Picture *picture, Box box)
{
    const Image *image = &picture->image;
    double scale = fmin((double)box.width / image->width, 2.0 * box.height / image->height);
    scale = ldexp(scale, picture->zoom.level);
    if (scale >= 2 || (scale >= 1 && !picture->zoom.level))
        scale = floor(scale); /* so that pixels are all one size */
    return (Placement){image, scale, edge(box.width, image->width * scale, picture->zoom.x),
                       2 * edge(box.height, image->height * scale / 2, picture->zoom.y)};
}

/* The mean of the pixels under a half cell, weighed by alpha. False outside the image. */
static bool sample(const Placement *at, int x, int y, unsigned mean[4])
{
    int side = at->scale >= 1 ? 1 : (int)fmin(ceil(1 / at->scale), MOST_SAMPLES);
    unsigned sums[4] = {}, count = 0;
    for (int down = 0; down < side; down++) {
        for (int across = 0; across < side; across++) {
            double u = (x - at->left + (across + .5) / side) / at->scale;
            double v = (y - at->top + (down + .5) / side) / at->scale;
            /* A sliver of an image still gets a row or a column. */
            u = x == (int)at->left ? fmin(u, at->image->width - 1) : u;
            v = y == (int)at->top ? fmin(v, at->image->height - 1) : v;
            if (u < 0 || v < 0 || u >= at->image->width || v >= at->image->height)
                continue;
            const uint8_t *pixel =
                at->image->rgba.data + ((size_t)v * at->image->width + (size_t)u) * 4;
            for (int c = 0; c < 4; c++)
                sums[c] += (c < 3 ? pixel[c] : 255U) * pixel[3];
            count++;
        }
    }
    for (int c = 0; c < 4; c++)
        mean[c] = count ? sums[c] / count / 255 : 0;
    return count > 0;
}

static uint32_t over_squares(const unsigned weighed[4], int x, int y)
{
    unsigned behind = ((x / 4 + y / 4) % 2 ? LIGHT_SQUARE : DARK_SQUARE) * (255 - weighed[3]) / 255;
    return (weighed[0] + behind) << 16 | (weighed[1] + behind) << 8 | (weighed[2] + behind);
}

static void draw_character(int x, int y, const unsigned upper[4], const unsigned lower[4])
{
    static const char ramp[] = " .:-=+*#%@";
    unsigned light =
        (2 * (upper[0] + lower[0]) + 5 * (upper[1] + lower[1]) + upper[2] + lower[2]) / 16;
    if (upper[3] + lower[3] >= 128)
        mvaddch(y, x, (chtype)ramp[(light * (sizeof ramp - 2) + 254) / 255]);
}

void picture_draw_image(const Picture *picture, Box box)
{
    if (!picture->image.width) {
        paint_paragraphs(&box, STYLE_FAINT, bytes_of_text(picture->absence.text));
        return;
    }
    Placement at = place(picture, box);
    for (int y = 0; y < box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            unsigned upper[4], lower[4];
            bool has_upper = sample(&at, x, 2 * y, upper);
            bool has_lower = sample(&at, x, 2 * y + 1, lower);
            if (!has_upper && !has_lower)
                continue;
            if (has_upper != has_lower)
                memcpy(has_upper ? lower : upper, has_upper ? upper : lower, sizeof upper);
            if (paint_has_pictures())
                paint_halves(box.x + x, box.y + y, over_squares(upper, x, 2 * y),
                             over_squares(lower, x, 2 * y + 1));
            else
                draw_character(box.x + x, box.y + y, upper, lower);
        }
    }
}

Box picture_locate(const Picture *picture, Box box, Area area)
{
    if (!picture->image.width || !area_pixels(area))
        return (Box){};
    Placement at = place(picture, box);
    int left = (int)fmax(floor(at.left + area.across.first * at.scale), 0);
    int right = (int)fmin(ceil(at.left + area.across.end * at.scale), box.width);
    int top = (int)fmax(floor((at.top + area.down.first * at.scale) / 2), 0);
    int bottom = (int)fmin(ceil((at.top + area.down.end * at.scale) / 2), box.height);
    return left < right && top < bottom
               ? (Box){box.x + left, box.y + top, right - left, bottom - top}
               : (Box){};
}

static void draw_swatch(Box *row, uint32_t color, int width)
{
    uint8_t c[4];
    memcpy(c, &color, sizeof c);
    if (!paint_has_pictures()) {
        paint(row, STYLE_PLAIN, phrase("%02x%02x%02x%02x ", c[0], c[1], c[2], c[3]).text);
        return;
    }
    unsigned weighed[] = {c[0] * c[3] / 255U, c[1] * c[3] / 255U, c[2] * c[3] / 255U, c[3]};
    for (Box room = box_take_left(row, width); room.width > 0; box_take_left(&room, 1))
        paint_halves(room.x, room.y, over_squares(weighed, room.x * 4, 0),
                     over_squares(weighed, room.x * 4, 4));
}

static void draw_palette(const Picture *picture, Box *box)
{
    int count = (int)LESSER(picture->colors, MOST_PALETTE_COLORS);
    int width = 1;
    if (!paint_has_pictures())
        width = 9;
    else if (count * 2 <= box->width)
        width = 2;
    int per_row = GREATER(box->width / width, 1);
    int most_rows = LESSER(MOST_PALETTE_ROWS, box->height / 5);
    bool many = picture->colors > MOST_PALETTE_COLORS;
    int rows = many ? 0 : LESSER((count + per_row - 1) / per_row, most_rows);
    Box area = box_take_bottom(box, rows + 1);
    paint_line(&area, STYLE_FAINT,
               phrase("%s%d colour%s", many ? "over " : "", count, plural((uint64_t)count)).text);
    for (int first = 0; area.height > 0; first += per_row) {
        Box row = box_take_top(&area, 1);
        for (int i = first; i < LESSER(first + per_row, count); i++)
            draw_swatch(&row, picture->palette[i], width);
    }
}

void picture_draw(const Picture *picture, Box box)
{
    paint_rule(&box, picture->title.text);
    if (picture->colors && box.height > 6)
        draw_palette(picture, &box);
    picture_draw_image(picture, box);
}

void picture_zoom(Picture *picture, int key)
{
    Zoom *zoom = &picture->zoom;
    zoom->level += (key == '+' || key == '=') - (key == '-');
    if (key == '0' || zoom->level <= 0)
        *zoom = (Zoom){};
    zoom->level = LESSER(zoom->level, MOST_ZOOM);
    double step = ldexp(.25, -zoom->level);
    zoom->x = fmax(-.5, fmin(.5, zoom->x + step * ((key == 'L') - (key == 'H'))));
    zoom->y = fmax(-.5, fmin(.5, zoom->y + step * ((key == 'J') - (key == 'K'))));
}
