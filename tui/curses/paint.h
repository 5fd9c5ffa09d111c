/* Text and colour on the screen. Text must already be escaped. */
#pragma once

#include "dissect/base/text.h"
#include "tui/curses/terminal.h"

typedef struct {
    int x, y, width, height;
} Box;

typedef enum {
    STYLE_PLAIN,
    STYLE_FAINT,
    STYLE_STRONG,
    STYLE_HEADING,
    STYLE_ACCENT,
    STYLE_CLIENT,
    STYLE_WARNING,
    STYLE_ERROR,
    STYLE_BAR,
    STYLE_CURRENT_TAB,
    STYLE_MARKED,
    STYLE_SELECTED,
    STYLE_SELECTED_GRAPHIC,
    STYLE_SELECTED_WARNING,
    STYLE_SELECTED_ERROR,
    STYLE_COUNT,
} Style;

/* After terminal_open(), and before terminal_close(). */
void paint_start();
void paint_end();

/* Blanks the screen and returns all of it. */
Box paint_begin_frame();

/* These cut a strip off `box` and return it. */
Box box_take_top(Box *box, int height);
Box box_take_bottom(Box *box, int height);
Box box_take_left(Box *box, int width);
Box box_take_right(Box *box, int width);

/* Write on the first row of `box`, and take the room that they used off its left or right. */
void paint(Box *box, Style style, const char *text);
void paint_right(Box *box, Style style, const char *text);

/* Fills the first row of `box`, and takes that row off. */
void paint_line(Box *box, Style style, const char *text);

/* Likewise with a horizontal rule that carries a title. */
void paint_rule(Box *box, const char *title);

/* Takes a vertical rule, with a space on each side, off the left. */
void paint_divider(Box *box);

/* Text that may hold line breaks. paint_paragraphs() also breaks long lines. */
void paint_lines(Box *box, Style style, Bytes text);
void paint_paragraphs(Box *box, Style style, Bytes text);

/* A bar and a percentage, off the right. */
void paint_progress(Box *box, double fraction);

bool paint_has_pictures(); /* in colour */

/* One cell in two colours, as 0xRRGGBB. Only if there are pictures. */
void paint_halves(int x, int y, uint32_t upper, uint32_t lower);

/* `fancy` in a UTF-8 locale. */
const char *glyph(const char *fancy, const char *plain);

/* Adds a cell that is filled from below, from 0 to 1. */
void add_level(Buffer *out, double fraction);

Style style_of_severity(Severity severity, Style otherwise);
Style style_when_selected(Style style);
