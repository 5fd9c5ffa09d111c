#include "tui/print/grid.h"

#include <ctype.h>

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"

enum {
    MOST_COLUMNS = 16,
    GUTTER = 2,
    NARROWEST_CUT = 10,
    BAR_CELLS = 10,
};

/* GitHub links URLs, mentions and issue numbers even when they are escaped, but not when a
 * zero-width space breaks them. */
static bool would_link(Bytes text, size_t at)
{
    Bytes rest = bytes_skip(text, at);
    return rest.data[0] == '@' || (rest.data[0] == '#' && rest.size > 1 && isdigit(rest.data[1])) ||
           bytes_start_with(rest, LITERAL("://")) ||
           (at >= 3 && rest.data[0] == '.' && text_equal_fold(bytes_of(rest.data - 3, 3), "www"));
}

static void add_special(Buffer *out, Bytes text, size_t at)
{
    uint8_t c = text.data[at];
    bool inside_word = c == '_' && at > 0 && at + 1 < text.size && isalnum(text.data[at - 1]) &&
                       isalnum(text.data[at + 1]);
    if (c == '<' || c == '>' || c == '&')
        buffer_add_text(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
    else if ((strchr("\\`*_[]|~$", c) && !inside_word) || (at == 0 && c == '#'))
        buffer_printf(out, "\\%c", c);
    else
        buffer_add_byte(out, c);
    if (would_link(text, at))
        buffer_add_text(out, "&#8203;");
}

void markdown_escape(Buffer *out, Bytes text)
{
    static const bool special[256] = {
        ['<'] = 1, ['>'] = 1, ['&'] = 1, ['\\'] = 1, ['`'] = 1, ['*'] = 1, ['_'] = 1, ['['] = 1,
        [']'] = 1, ['|'] = 1, ['~'] = 1, ['$'] = 1,  ['#'] = 1, ['@'] = 1, [':'] = 1, ['.'] = 1,
    };
    size_t done = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (!special[text.data[at]])
            continue;
        buffer_add(out, bytes_of(text.data + done, at - done));
        add_special(out, text, at);
        done = at + 1;
    }
    buffer_add(out, bytes_skip(text, done));
}

Grid grid_new(const char *alignments, const char *titles)
{
    Grid grid = {.alignments = alignments};
    Bytes rest = bytes_of_text(titles);
    for (size_t i = 0; alignments[i]; i++)
        grid_bytes(&grid, bytes_split(&rest, '|'));
    return grid;
}

void grid_bytes(Grid *grid, Bytes text)
{
    Buffer cell = {0};
    text_escape(&cell, text);
    PUSH(grid->cells, (char *)buffer_text(&cell));
}

void grid_cell(Grid *grid, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    grid_bytes(grid, buffer_bytes(&text));
    buffer_free(&text);
}

void grid_count(Grid *grid, uint64_t count)
{
    grid_cell(grid, "%s", format_count(count).text);
}

void grid_size(Grid *grid, uint64_t bytes)
{
    grid_cell(grid, "%s", format_size(bytes).text);
}

void grid_share(Grid *grid, uint64_t part, uint64_t all)
{
    Buffer bar = {0};
    add_bar(&bar, part, all, BAR_CELLS);
    grid_cell(grid, "%5s %s", format_share(part, all).text, buffer_text(&bar));
    buffer_free(&bar);
}

static void measure(const Grid *grid, size_t columns, size_t *widths)
{
    size_t total = GUTTER * (columns - 1);
    for (size_t i = 0; i < grid->cells.count; i++)
        widths[i % columns] =
            GREATER(widths[i % columns], text_width(bytes_of_text(grid->cells.items[i])));
    for (size_t column = 0; column < columns; column++)
        total += widths[column] = LESSER(widths[column], (size_t)PAGE_WIDTH);
    for (; total > PAGE_WIDTH; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < columns; column++)
            if (grid->alignments[column] == 'f' &&
                widths[column] > (widest ? *widest : NARROWEST_CUT))
                widest = &widths[column];
        if (!widest)
            return;
        --*widest;
    }
}

static void add_text_grid(const Grid *grid, size_t columns, Buffer *out)
{
    size_t widths[MOST_COLUMNS] = {0};
    measure(grid, columns, widths);
    for (size_t i = 0; i < grid->cells.count; i++) {
        size_t column = i % columns;
        (grid->alignments[column] == 'r' ? add_right : add_left)(
            out, bytes_of_text(grid->cells.items[i]), widths[column]);
        buffer_fill(out, ' ', GUTTER);
        while (column == columns - 1 && out->data[out->size - 1] == ' ')
            out->size--;
        if (column == columns - 1)
            buffer_add_byte(out, '\n');
    }
}

static void add_markdown_grid(const Grid *grid, size_t columns, Buffer *out)
{
    for (size_t i = 0; i < grid->cells.count; i++) {
        buffer_add_text(out, "| ");
        Bytes cell = text_trim(bytes_of_text(grid->cells.items[i])),
              shown = text_fit(cell, 4 * PAGE_WIDTH);
        markdown_escape(out, shown);
        buffer_add_text(out, shown.size < cell.size ? ".." : "");
        buffer_add_text(out, (i + 1) % columns ? " " : " |\n");
        for (size_t column = 0; i + 1 == columns && column < columns; column++)
            buffer_printf(out, "| ---%s%s", grid->alignments[column] == 'r' ? ": " : " ",
                          column + 1 == columns ? "|\n" : "");
    }
}

void grid_finish(Grid *grid, Buffer *out, Format format)
{
    size_t columns = strlen(grid->alignments);
    if (columns && grid->cells.count > columns) {
        buffer_add_byte(out, '\n');
        (format == FORMAT_MARKDOWN ? add_markdown_grid : add_text_grid)(grid, columns, out);
    }
    FOR_EACH (cell, grid->cells)
        free(*cell);
    free(grid->cells.items);
}

void add_sentence(Buffer *out, Format format, bool is_item, const char *text, ...)
{
    Buffer plain = {0}, shown = {0};
    va_list arguments;
    va_start(arguments, text);
    buffer_vprintf(&plain, text, arguments);
    va_end(arguments);
    text_escape(&shown, buffer_bytes(&plain));
    if (format == FORMAT_MARKDOWN) {
        buffer_add_text(out, is_item ? "- " : "");
        markdown_escape(out, buffer_bytes(&shown));
        buffer_add_text(out, is_item ? "\n" : "  \n");
    } else {
        buffer_add_text(out, is_item ? "- " : "");
        add_wrapped(out, buffer_bytes(&shown), is_item ? 2 : 0, PAGE_WIDTH);
    }
    buffer_free(&plain);
    buffer_free(&shown);
}
