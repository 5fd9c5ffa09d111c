/* A screen of text that scrolls and can be searched. */
#pragma once

#include "tui/screens/screen.h"

typedef struct Page Page;

/* Called again whenever the width or the store has changed. */
typedef void PageWriter(View *view, Page *page, const void *subject, int width);

typedef struct {
    PageWriter *write;
    void (*free_subject)(void *subject); /* may be null */
    const Key *keys;                     /* likewise */
    bool in_columns;                     /* two, on a wide terminal */
    bool fixed;                          /* it does not depend on the store */
} PageSpec;

Screen *page_screen(const PageSpec *spec, void *subject, Phrase title);
void *page_subject(const Page *page);

/* Text must be escaped. page_add() takes any number of lines. */
void page_add(Page *page, Style style, Bytes text);
[[gnu::format(printf, 3, 4)]]
void page_printf(Page *page, Style style, const char *format, ...);
void page_heading(Page *page, const char *text);

/* Adds to the last line, in the accent colour. */
void page_add_graphic(Page *page, Bytes text);
