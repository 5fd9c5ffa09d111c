/* A label or a text packet, in full. */
#include "tui/curses/readable.h"
#include "tui/screens/page.h"
#include "tui/screens/screens.h"

static void write_text(View *, Page *page, const void *text, int width)
{
    Buffer lines = {};
    add_readable(&lines, buffer_bytes(text), width);
    page_add(page, STYLE_PLAIN, buffer_bytes(&lines));
    buffer_free(&lines);
}

static void free_text(void *text)
{
    buffer_free(text);
    free(text);
}

static void save(View *view, void *page, int)
{
    save_bytes(view, buffer_bytes(page_subject(page)), phrase("text"));
}

Screen *text_screen(Phrase title, Bytes text)
{
    static const Key keys[] = {{{'w'}, "w", "save", "Save the text as it was sent", save}, {{}}};
    static const PageSpec spec = {write_text, free_text, keys, .fixed = true};
    Buffer *copy = NEW(Buffer);
    buffer_add(copy, text);
    return page_screen(&spec, copy, title);
}
