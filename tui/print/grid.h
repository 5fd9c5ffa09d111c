/* Small tables and sentences for people, as text that fits the page or as Markdown. */
#pragma once

#include "analyzer/words/width.h"
#include "dissect/base/buffer.h"
#include "dissect/records/tally.h"
#include "tui/cli/options.h"

enum {
    GRID_MOST_COLUMNS = 16,
};

/* The place of a column in text. A width of 0 takes any text as it is. */
typedef struct {
    size_t gap, width;
} GridColumn;

typedef struct {
    char alignments[GRID_MOST_COLUMNS + 1];
    const GridColumn *layout; /* set it where tables must line up; else each is measured */
    ARRAY(char *) cells;      /* row by row, the titles first */
} Grid;

/* `titles` are separated by '|'. `alignments` has a letter a column: 'r' right, 'l' left, 'f' left
 * and cut short if the page is too narrow, and 'n' a note, which text shows below its row. */
Grid grid_new(const char *alignments, const char *titles);

/* Cells are added in reading order. Any text is safe: it is escaped here. */
[[gnu::format(printf, 2, 3)]]
void grid_cell(Grid *grid, const char *format, ...);
void grid_bytes(Grid *grid, Bytes text);
void grid_count(Grid *grid, uint64_t count);
void grid_size(Grid *grid, uint64_t bytes);
void grid_rate(Grid *grid, double bytes_a_second); /* empty for 0 */

/* A share and its bar, as one left-aligned cell. */
void grid_share(Grid *grid, uint64_t part, uint64_t all);

/* Adds an empty line and the table, unless it has no rows, and frees it. */
void grid_finish(Grid *grid, Buffer *out, Format format);

/* A paragraph. With `is_item` it is an item of a list. */
[[gnu::format(printf, 4, 5)]]
void add_sentence(Buffer *out, Format format, bool is_item, const char *text, ...);

/* Text that is already escaped for a terminal, made inert in Markdown. */
void markdown_escape(Buffer *out, Bytes text);

/* A table that ends with the cells of grid_sizes(). Sizes as sent and inflated stand side by side
 * only where some `differ`. */
Grid grid_with_sizes(const char *alignments, const char *titles, bool differ);
void grid_sizes(Grid *grid, Cost cost, uint64_t all_sent, bool differ);
