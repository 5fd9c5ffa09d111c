#include "tui/print/grid.h"

#include <ctype.h>

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"

enum {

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
    if (c == '<')
        buffer_add_text(out, "&lt;");
    else if (c == '>')
        buffer_add_text(out, "&gt;");
    else if (c == '&')
        buffer_add_text(out, "&amp;");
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
    Grid grid = {};
    assert(strlen(alignments) <= GRID_MOST_COLUMNS);
    memcpy(grid.alignments, alignments, strlen(alignments) + 1);
    Bytes rest = bytes_of_text(titles);
    for (size_t i = 0; alignments[i]; i++)
        grid_bytes(&grid, bytes_split(&rest, '|'));
    return grid;
}

void grid_bytes(Grid *grid, Bytes text)
{
    Buffer cell = {};
    text_escape(&cell, text);
    PUSH(grid->cells, (char *)buffer_text(&cell));
}

void grid_cell(Grid *grid, const char *format, ...)
{
    Buffer text = {};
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
    Buffer bar = {};
    add_bar(&bar, part, all, BAR_CELLS);
    grid_cell(grid, "%5s %s", format_share(part, all).text, buffer_text(&bar));
    buffer_free(&bar);
}

static Bytes cell_at(const Grid *grid, size_t index)
{
    return bytes_of_text(grid->cells.items[index]);
}

/* The widest column that may be cut further, or null. */
static GridColumn *widest_flexible(const Grid *grid, GridColumn *layout)
{
    GridColumn *widest = nullptr;
    size_t width = NARROWEST_CUT;
    for (size_t column = 0; grid->alignments[column]; column++) {
        if (grid->alignments[column] == 'f' && layout[column].width > width) {
            widest = &layout[column];
            width = widest->width;
        }
    }
    return widest;
}

static void measure(const Grid *grid, size_t columns, GridColumn *layout)
{
    size_t total = 0;
    for (size_t column = 0; column < columns; column++) {
        size_t width = 0;
        for (size_t i = column; i < grid->cells.count; i += columns)
            width = GREATER(width, text_width(cell_at(grid, i)));
        layout[column] = (GridColumn){column ? GUTTER : 0, LESSER(width, (size_t)PAGE_WIDTH)};
        total += layout[column].gap + layout[column].width;
    }
    for (GridColumn *widest; total > PAGE_WIDTH && (widest = widest_flexible(grid, layout));
         total--)
        widest->width--;
}

static void add_text_row(const Grid *grid, size_t first, const GridColumn *layout, Buffer *out)
{
    size_t column = 0;
    for (; grid->alignments[column] && grid->alignments[column] != 'n'; column++) {
        buffer_fill(out, ' ', layout[column].gap);
        if (grid->alignments[column] == 'r' || layout[column].width == 0)
            add_right(out, cell_at(grid, first + column), layout[column].width);
        else
            add_left(out, cell_at(grid, first + column), layout[column].width);
    }
    while (out->data[out->size - 1] == ' ')
        out->size--;
    buffer_add_byte(out, '\n');
    if (grid->alignments[column] == 'n' && first > 0 && cell_at(grid, first + column).size) {
        buffer_fill(out, ' ', layout[column].gap);
        add_wrapped(out, cell_at(grid, first + column), layout[column].gap, PAGE_WIDTH);
    }
}

static void add_text_grid(const Grid *grid, size_t columns, Buffer *out)
{
    GridColumn measured[GRID_MOST_COLUMNS] = {};
    if (!grid->layout)
        measure(grid, columns, measured);
    for (size_t first = 0; first < grid->cells.count; first += columns)
        add_text_row(grid, first, grid->layout ? grid->layout : measured, out);
}

static void add_markdown_row(const Grid *grid, size_t first, Buffer *out)
{
    for (size_t column = 0; grid->alignments[column]; column++) {
        Bytes cell = text_trim(cell_at(grid, first + column));
        Bytes shown = text_fit(cell, 4 * PAGE_WIDTH);
        buffer_add_text(out, "| ");
        markdown_escape(out, shown);
        buffer_add_text(out, shown.size < cell.size ? ".. " : " ");
    }
    buffer_add_text(out, "|\n");
}

static void add_markdown_grid(const Grid *grid, size_t columns, Buffer *out)
{
    add_markdown_row(grid, 0, out);
    for (size_t column = 0; column < columns; column++)
        buffer_add_text(out, grid->alignments[column] == 'r' ? "| ---: " : "| --- ");
    buffer_add_text(out, "|\n");
    for (size_t first = columns; first < grid->cells.count; first += columns)
        add_markdown_row(grid, first, out);
}

void grid_finish(Grid *grid, Buffer *out, Format format)
{
    size_t columns = strlen(grid->alignments);
    assert(columns > 0 && grid->cells.count % columns == 0);
    if (grid->cells.count > columns) {
        buffer_add_byte(out, '\n');
        if (format == FORMAT_MARKDOWN)
            add_markdown_grid(grid, columns, out);
        else
            add_text_grid(grid, columns, out);
    }
    FOR_EACH (cell, grid->cells)
        free(*cell);
    free(grid->cells.items);
}

void add_sentence(Buffer *out, Format format, bool is_item, const char *text, ...)
{
    Buffer plain = {}, shown = {};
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

Grid grid_with_sizes(const char *alignments, const char *titles, bool differ)
{
    return grid_new(phrase("%s%s", alignments, differ ? "rrl" : "rl").text,
                    phrase("%s|%s|SHARE", titles, differ ? "INFLATED|AS SENT" : "BYTES").text);
}

void grid_sizes(Grid *grid, Cost cost, uint64_t all_sent, bool differ)
{
    if (differ)
        grid_size(grid, cost.bytes);
    grid_size(grid, cost.sent_bytes);
    grid_share(grid, cost.sent_bytes, all_sent);
}

void grid_rate(Grid *grid, double bytes_a_second)
{
    if (bytes_a_second > 0)
        grid_cell(grid, "%s/s", format_size((uint64_t)ceil(fmin(bytes_a_second, 1e18))).text);
    else
        grid_bytes(grid, NO_BYTES);
}
