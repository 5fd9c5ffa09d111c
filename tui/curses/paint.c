#include "tui/curses/paint.h"

#include <langinfo.h>
#include <math.h>

#include "analyzer/words/width.h"
#include "dissect/base/table.h"

enum {
    DIRECT_COLORS = 1 << 24,
    LEAST_PICTURE_PAIRS = 4096,
    PROGRESS_WIDTH = 12,
    DEFAULT = -1,
};

static const struct {
    int foreground, background;
    attr_t in_color, without_color;
} styles[STYLE_COUNT] = {
    [STYLE_PLAIN] = {DEFAULT, DEFAULT, A_NORMAL, A_NORMAL},
    [STYLE_FAINT] = {DEFAULT, DEFAULT, A_DIM, A_DIM},
    [STYLE_STRONG] = {DEFAULT, DEFAULT, A_BOLD, A_BOLD},
    [STYLE_HEADING] = {COLOR_CYAN, DEFAULT, A_BOLD, A_BOLD},
    [STYLE_ACCENT] = {COLOR_CYAN, DEFAULT, A_NORMAL, A_NORMAL},
    [STYLE_CLIENT] = {COLOR_GREEN, DEFAULT, A_NORMAL, A_NORMAL},
    [STYLE_WARNING] = {COLOR_YELLOW, DEFAULT, A_NORMAL, A_BOLD},
    [STYLE_ERROR] = {COLOR_RED, DEFAULT, A_NORMAL, A_BOLD},
    [STYLE_BAR] = {COLOR_WHITE, COLOR_BLUE, A_NORMAL, A_REVERSE},
    [STYLE_CURRENT_TAB] = {COLOR_BLACK, COLOR_WHITE, A_NORMAL, A_BOLD},
    [STYLE_MARKED] = {COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE},
    [STYLE_SELECTED] = {COLOR_WHITE, COLOR_BLUE, A_BOLD, A_REVERSE},
    [STYLE_SELECTED_GRAPHIC] = {COLOR_CYAN, COLOR_BLUE, A_NORMAL, A_NORMAL},
    [STYLE_SELECTED_WARNING] = {COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_REVERSE | A_BOLD},
    [STYLE_SELECTED_ERROR] = {COLOR_BLACK, COLOR_RED, A_NORMAL, A_REVERSE | A_BOLD},
};

typedef struct {
    struct {
        int foreground, background;
    } key;
} Pair;

/* Like the terminal, there is one of these. */
static struct {
    bool utf8, color;
    Table pairs; /* those of pictures, whose numbers follow the styles' */
    Buffer text;
} canvas;

static void define_styles()
{
    for (int style = 1; canvas.color && style < STYLE_COUNT; style++)
        init_extended_pair(style, styles[style].foreground, styles[style].background);
}

void paint_start()
{
    const char *no_color = getenv("NO_COLOR");
    canvas.utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    canvas.color = !(no_color && *no_color) && has_colors() && start_color() == OK;
    canvas.pairs = TABLE_OF(Pair);
    if (canvas.color)
        use_default_colors();
    define_styles();
}

void paint_end()
{
    table_clear(&canvas.pairs);
    buffer_free(&canvas.text);
}

Box paint_begin_frame()
{
    if (canvas.pairs.count && (int)canvas.pairs.count + STYLE_COUNT + LINES * COLS > COLOR_PAIRS) {
        table_clear(&canvas.pairs);
        reset_color_pairs();
        define_styles();
    }
    erase();
    return (Box){0, 0, COLS, LINES};
}

static int within(int wanted, int most)
{
    return wanted < 0 ? 0 : LESSER(wanted, most);
}

Box box_take_top(Box *box, int height)
{
    Box strip = {box->x, box->y, box->width, within(height, box->height)};
    box->y += strip.height;
    box->height -= strip.height;
    return strip;
}

Box box_take_bottom(Box *box, int height)
{
    height = within(height, box->height);
    box->height -= height;
    return (Box){box->x, box->y + box->height, box->width, height};
}

Box box_take_left(Box *box, int width)
{
    Box strip = {box->x, box->y, within(width, box->width), box->height};
    box->x += strip.width;
    box->width -= strip.width;
    return strip;
}

Box box_take_right(Box *box, int width)
{
    width = within(width, box->width);
    box->width -= width;
    return (Box){box->x + box->width, box->y, width, box->height};
}

/* Outside UTF-8, curses would spell other bytes out, and so overrun the room. */
static void make_ascii(Buffer *text)
{
    size_t kept = 0;
    for (size_t i = 0; i < text->size; i++)
        if ((text->data[i] & 0xc0) != 0x80)
            text->data[kept++] = text->data[i] < 0x80 ? text->data[i] : '?';
    text->size = kept;
}

static void fill(Box room, Style style, Bytes text)
{
    if (room.width <= 0 || room.height <= 0)
        return;
    canvas.text.size = 0;
    add_left(&canvas.text, text, (size_t)room.width);
    if (!canvas.utf8)
        make_ascii(&canvas.text);
    attr_set(canvas.color ? styles[style].in_color : styles[style].without_color,
             (short)(canvas.color ? style : 0), nullptr);
    mvaddstr(room.y, room.x, buffer_text(&canvas.text));
    attr_set(A_NORMAL, 0, nullptr);
}

static int width_of(const char *text)
{
    return (int)text_width(bytes_of_text(text));
}

void paint(Box *box, Style style, const char *text)
{
    fill(box_take_left(box, width_of(text)), style, bytes_of_text(text));
}

void paint_right(Box *box, Style style, const char *text)
{
    fill(box_take_right(box, width_of(text)), style, bytes_of_text(text));
}

void paint_line(Box *box, Style style, const char *text)
{
    fill(box_take_top(box, 1), style, bytes_of_text(text));
}

void paint_rule(Box *box, const char *title)
{
    Box row = box_take_top(box, 1);
    if (*title) {
        paint(&row, STYLE_FAINT, glyph("─ ", "- "));
        paint(&row, STYLE_STRONG, title);
        paint(&row, STYLE_PLAIN, " ");
    }
    while (row.width > 0)
        paint(&row, STYLE_FAINT, glyph("─", "-"));
}

void paint_divider(Box *box)
{
    for (Box strip = box_take_left(box, 3); strip.height > 0;)
        paint_line(&strip, STYLE_FAINT, glyph(" │", " |"));
}

void paint_lines(Box *box, Style style, Bytes text)
{
    while (text.size && box->height > 0)
        fill(box_take_top(box, 1), style, bytes_split(&text, '\n'));
}

void paint_paragraphs(Box *box, Style style, Bytes text)
{
    Buffer wrapped = {};
    while (text.size && box->width > 8) {
        wrapped.size = 0;
        add_wrapped(&wrapped, bytes_split(&text, '\n'), 0, (size_t)box->width);
        paint_lines(box, style, buffer_bytes(&wrapped));
    }
    buffer_free(&wrapped);
}

void paint_progress(Box *box, double fraction)
{
    paint_right(box, STYLE_PLAIN, phrase(" %3d%%", (int)(fraction * 100)).text);
    Box bar = box_take_right(box, PROGRESS_WIDTH);
    for (int cell = 0; cell < PROGRESS_WIDTH; cell++) {
        bool done = cell < (int)lround(fraction * (double)PROGRESS_WIDTH);
        paint(&bar, done ? STYLE_ACCENT : STYLE_FAINT, done ? glyph("█", "#") : glyph("░", "."));
    }
}

bool paint_has_pictures()
{
    return canvas.color && COLORS >= 256 && COLOR_PAIRS >= LEAST_PICTURE_PAIRS;
}

/* Of xterm's 6 x 6 x 6 cube and its 24 greys. */
static int nearest_of_256(uint32_t rgb)
{
    int parts[] = {(int)(rgb >> 16), (int)(rgb >> 8 & 255), (int)(rgb & 255)};
    int grey = within(((parts[0] + parts[1] + parts[2]) / 3 - 3) / 10, 23);
    int cube = 0, cube_error = 0, grey_error = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        int step = parts[i] < 48 ? 0 : GREATER((parts[i] - 35) / 40, 1);
        int off_cube = parts[i] - (step ? 55 + step * 40 : 0), off_grey = parts[i] - 8 - grey * 10;
        cube = cube * 6 + step;
        cube_error += off_cube * off_cube;
        grey_error += off_grey * off_grey;
    }
    /* The cube has few dark colours, and a wrong shade is less wrong than no hue. */
    return 3 * grey_error < cube_error ? 232 + grey : 16 + cube;
}

static int color_number(uint32_t rgb)
{
    if (COLORS < DIRECT_COLORS)
        return nearest_of_256(rgb);
    return (int)(rgb < 256 ? rgb + 256 : rgb); /* the lowest numbers stand for named colours */
}

void paint_halves(int x, int y, uint32_t upper, uint32_t lower)
{
    Pair wanted = {{color_number(upper), color_number(canvas.utf8 ? lower : upper)}};
    bool added;
    const Pair *entry = table_obtain(&canvas.pairs, &wanted.key, &added);
    int pair = STYLE_COUNT + (int)table_index_of(&canvas.pairs, entry);
    if (pair >= COLOR_PAIRS)
        return;
    if (added)
        init_extended_pair(pair, wanted.key.foreground, wanted.key.background);
    cchar_t cell;
    setcchar(&cell, wanted.key.foreground == wanted.key.background ? L" " : L"\u2580", A_NORMAL, 0,
             &pair);
    mvadd_wch(y, x, &cell);
}

const char *glyph(const char *fancy, const char *plain)
{
    return canvas.utf8 ? fancy : plain;
}

void add_level(Buffer *out, double fraction)
{
    static const char *const fancy[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", ".", "-", "-", "=", "=", "#"};
    int level = fraction > 0 ? GREATER((int)lround(fmin(fraction, 1) * 8), 1) : 0;
    buffer_add_text(out, glyph(fancy[level], plain[level]));
}

Style style_of_severity(Severity severity, Style otherwise)
{
    if (severity == SEVERITY_NOTE)
        return otherwise;
    return severity == SEVERITY_ERROR ? STYLE_ERROR : STYLE_WARNING;
}

Style style_when_selected(Style style)
{
    if (style == STYLE_ERROR)
        return STYLE_SELECTED_ERROR;
    return style == STYLE_WARNING ? STYLE_SELECTED_WARNING : STYLE_SELECTED;
}
