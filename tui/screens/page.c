#include "tui/screens/page.h"

#include "analyzer/words/units.h"

enum {
    TWO_COLUMN_WIDTH = 160,
};

typedef struct {
    Style style;
    size_t text, graphic; /* where they start in the page's text; 0 is an empty string */
} Line;

struct Page {
    const PageSpec *spec;
    void *subject;
    Buffer text;
    ARRAY(Line) lines;
    int width;
    uint64_t version;
    uint64_t top, found;
    int shown;
};

void *page_subject(const Page *page)
{
    return page->subject;
}

static size_t keep(Page *page, Bytes text)
{
    size_t start = page->text.size;
    buffer_add(&page->text, text);
    buffer_add_byte(&page->text, 0);
    return start;
}

static const char *text_at(const Page *page, size_t start)
{
    return (const char *)page->text.data + start;
}

void page_add(Page *page, Style style, Bytes text)
{
    do {
        Line line = {style, keep(page, bytes_split(&text, '\n'))};
        PUSH(page->lines, line);
    } while (text.size);
}

void page_printf(Page *page, Style style, const char *format, ...)
{
    Buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    page_add(page, style, buffer_bytes(&text));
    buffer_free(&text);
}

void page_heading(Page *page, const char *text)
{
    if (page->lines.count)
        page_add(page, STYLE_PLAIN, NO_BYTES);
    page_add(page, STYLE_HEADING, bytes_of_text(text));
}

void page_add_graphic(Page *page, Bytes text)
{
    LAST(page->lines).graphic = keep(page, text);
}

static void write_if_needed(View *view, Page *page, int width)
{
    bool current = page->spec->fixed || view->paused || page->version == view->store->version;
    if (page->width == width && current)
        return;
    page->width = width;
    page->version = view->store->version;
    page->text.size = page->lines.count = 0;
    keep(page, NO_BYTES);
    page->spec->write(view, page, page->subject, width);
}

static void scroll_page(View *view, void *state, int64_t lines)
{
    Page *page = state;
    if (!page->width)
        write_if_needed(view, page, COLS);
    page->top = step_within(page->top, lines,
                            (uint64_t)GREATER((int64_t)page->lines.count - page->shown + 1, 1));
}

/* Returns the line after the last that it drew. */
static uint64_t draw_column(const Page *page, uint64_t index, Box box)
{
    for (; index < page->lines.count && box.height > 0; index++) {
        const Line *line = &page->lines.items[index];
        Box row = box_take_top(&box, 1);
        paint(&row, index == page->found ? STYLE_SELECTED : line->style, text_at(page, line->text));
        paint(&row, STYLE_ACCENT, text_at(page, line->graphic));
    }
    return index;
}

static void draw(View *view, void *state, Box box, Box status)
{
    Page *page = state;
    bool split = page->spec->in_columns && box.width >= TWO_COLUMN_WIDTH;
    Box left = box_take_left(&box, split ? (box.width - 3) / 2 : box.width);
    write_if_needed(view, page, left.width);
    page->shown = split ? 2 * left.height : left.height;
    scroll_page(view, page, 0);
    uint64_t end = draw_column(page, page->top, left);
    if (split) {
        paint_divider(&box);
        end = draw_column(page, end, box);
    }
    if (page->top || end < page->lines.count)
        paint_right(&status, STYLE_FAINT,
                    phrase("lines %s-%s of %s", format_count(page->top + 1).text,
                           format_count(end).text, format_count(page->lines.count).text)
                        .text);
}

static void add_line(Buffer *out, const void *state, uint64_t index)
{
    const Page *page = state;
    buffer_add_text(out, text_at(page, page->lines.items[index].text));
}

static void search(View *view, void *state, bool forward)
{
    Page *page = state;
    scroll_page(view, page, 0);
    uint64_t count = page->lines.count;
    uint64_t index = page->found < count ? page->found : page->top + count - forward;
    if (view_search_lines(view, add_line, page, count, forward, &index)) {
        page->found = index;
        page->top = scroll_to_show(page->top, index, count, page->shown);
    }
}

static void free_page(void *state)
{
    Page *page = state;
    if (page->spec->free_subject)
        page->spec->free_subject(page->subject);
    buffer_free(&page->text);
    free(page->lines.items);
    free(page);
}

Screen *page_screen(const PageSpec *spec, void *subject, Phrase title)
{
    static const ScreenKind kind = {draw, free_page, scroll_page, .search = search};
    Page *page = NEW(Page);
    *page = (Page){.spec = spec, .subject = subject, .found = NO_KEY};
    return screen_new(&kind, page, spec->keys, title);
}
