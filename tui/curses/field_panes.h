/* A message's field tree, and a hex dump with one field marked. */
#pragma once

#include "dissect/records/field.h"
#include "tui/curses/paint.h"

/* "  name  value", escaped. */
void add_field_line(Buffer *out, const Field *field);

/* Draws from `top`. The field at `link` gets an arrow. */
void draw_fields(const Fields *fields, uint64_t top, uint64_t selected, Style selection,
                 uint64_t link, Box box);

typedef struct {
    Bytes all;
    Bytes message, marked; /* inside `all` */
    Style mark;
    int64_t scrolled; /* rows, from where the marked bytes show; kept within the dump */
} HexDump;

/* The width that a dump can use of this much room. */
int hex_dump_width(int room);
void draw_hex_dump(HexDump *dump, Box box);
