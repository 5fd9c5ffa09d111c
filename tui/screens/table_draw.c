/* Drawing a table: the columns that fit, the rows, the preview and the status. */
#include <inttypes.h>

#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/screens/table.h"

enum {
    PREVIEW_BESIDE_WIDTH = 120,
    LEAST_TABLE_WIDTH = 84,
    MOST_CELL_BYTES = 1024,
    MOST_FITTED_WIDTH = 28,
};

typedef struct {
    Shown shown;
    const Column *column;
    int width;
    bool hidden;
    int64_t largest; /* on the screen, for a bar */
} Lane;

typedef struct {
    TableScreen *table;
    Lane lanes[MOST_SHOWN_COLUMNS];
    size_t count;
    int gap;           /* between columns */
    uint64_t top, end; /* positions */
    Buffer text, cell;
} Grid;

static bool is_bar(const Lane *lane)
{
    return lane->shown.graphic && !lane->shown.cell;
}

static void choose_lanes(Grid *grid)
{
    const TableScreen *table = grid->table;
    const Column *sort = listing_query(table->listing).sort;
    bool shows_sort = !sort;
    for (const Shown *shown = table->spec->columns; shown->name; shown++) {
        Lane lane = {*shown, table_column(table, shown->name)};
        if (lane.column == sort && !shown->graphic && !shown->cell) {
            lane.shown.optional = 0;
            shows_sort = true;
        }
        lane.hidden = !lane.column ||
                      (table->scope.connection && strcmp(shown->name, "conn") == 0) ||
                      (table->scope.one_packet &&
                       (strcmp(shown->name, "packet") == 0 || strcmp(shown->name, "time") == 0 ||
                        strcmp(shown->name, "from") == 0));
        grid->lanes[grid->count++] = lane;
    }
    if (!shows_sort)
        grid->lanes[grid->count++] = (Lane){{sort->name}, sort};
}

static Bytes title_of(Grid *grid, const Lane *lane)
{
    Query query = listing_query(grid->table->listing);
    grid->text.size = 0;
    buffer_add_text(&grid->text, lane->shown.title ? lane->shown.title : lane->shown.name);
    if (lane->column == query.sort && !lane->shown.graphic && !lane->shown.cell)
        buffer_add_text(&grid->text, query.descending ? glyph("▼", "v") : glyph("▲", "^"));
    return buffer_bytes(&grid->text);
}

static Bytes cell_of_row(Grid *grid, const Lane *lane, const Row *row)
{
    grid->text.size = 0;
    if (lane->shown.cell) {
        lane->shown.cell(&grid->text, row, lane->width);
        return buffer_bytes(&grid->text);
    }
    Value value = column_value(lane->column, row);
    if (value.present && kind_is_text(lane->column->kind))
        value.text = bytes_head(value.text, MOST_CELL_BYTES);
    if (!is_bar(lane))
        value_format(&grid->text, lane->column->kind, value);
    else if (value.present && lane->largest)
        add_bar(&grid->text, (uint64_t)imaxabs(value.integer), (uint64_t)lane->largest,
                (size_t)lane->width);
    return buffer_bytes(&grid->text);
}

static bool load(Grid *grid, uint64_t position, Item *item)
{
    item->key = listing_key_at(grid->table->listing, position);
    return row_reader_load(&grid->table->reader, item->key, &item->row);
}

static void widen(Grid *grid, size_t index, Bytes text)
{
    int *width = &grid->table->widths[index];
    int wanted = (int)LESSER(text_width(text), MOST_FITTED_WIDTH);
    *width = GREATER(*width, wanted);
}

static void measure(Grid *grid)
{
    Item item;
    for (uint64_t position = grid->top; position < grid->end; position++) {
        bool loaded = load(grid, position, &item);
        for (size_t i = 0; loaded && i < grid->count; i++) {
            Lane *lane = &grid->lanes[i];
            Value value =
                !lane->hidden && is_bar(lane) ? column_value(lane->column, &item.row) : NO_VALUE;
            if (value.present)
                lane->largest = GREATER(lane->largest, imaxabs(value.integer));
            else if (!lane->hidden && !lane->shown.stretch && !lane->shown.graphic)
                widen(grid, i, cell_of_row(grid, lane, &item.row));
        }
    }
    for (size_t i = 0; i < grid->count; i++) {
        Lane *lane = &grid->lanes[i];
        widen(grid, i, title_of(grid, lane));
        lane->width = GREATER(lane->shown.width, grid->table->widths[i]);
    }
}

/* Hides columns until the rest fit. Returns the room that is then spare. */
static int hide_lanes(Grid *grid, int width)
{
    int spare = width;
    Lane *weakest = NULL;
    for (Lane *lane = grid->lanes; lane < grid->lanes + grid->count; lane++) {
        if (lane->hidden)
            continue;
        spare -= lane->width + 1;
        if (lane->shown.optional > (weakest ? weakest->shown.optional - 1 : 0))
            weakest = lane;
    }
    if (spare >= 0 || !weakest)
        return GREATER(spare, 0);
    weakest->hidden = true;
    return hide_lanes(grid, width);
}

static void fit(Grid *grid, int width)
{
    int spare = hide_lanes(grid, width), visible = 0, stretch = 0;
    for (const Lane *lane = grid->lanes; lane < grid->lanes + grid->count; lane++) {
        visible += !lane->hidden;
        stretch += lane->hidden ? 0 : lane->shown.stretch;
    }
    grid->gap = spare >= 2 * visible ? 2 : 1;
    spare -= (grid->gap - 1) * (visible - 1);
    for (Lane *lane = grid->lanes; stretch && lane < grid->lanes + grid->count; lane++)
        lane->width += spare * lane->shown.stretch / stretch;
}

static void draw_cell(Grid *grid, const Lane *lane, Box *row, Style style, Bytes text)
{
    bool numeric = !lane->shown.graphic && !kind_is_text(lane->column->kind);
    grid->cell.size = 0;
    (numeric ? add_right : add_left)(&grid->cell, text, (size_t)lane->width);
    if (row->width > lane->width)
        buffer_fill(&grid->cell, ' ', (size_t)LESSER(grid->gap, row->width - lane->width));
    paint(row, style, buffer_text(&grid->cell));
}

static void draw_row(View *view, Grid *grid, uint64_t position, Box row)
{
    const TableSpec *spec = grid->table->spec;
    Item item;
    bool loaded = load(grid, position, &item), selected = item.key == grid->table->selected;
    Style style = loaded && spec->style ? spec->style(view, &item) : STYLE_PLAIN;
    const char *mark = style == STYLE_ERROR ? "!" : style == STYLE_WARNING ? "?" : " ";
    style = selected ? style_when_selected(style) : style;
    Style graphic = !selected                 ? STYLE_ACCENT
                    : style == STYLE_SELECTED ? STYLE_SELECTED_GRAPHIC
                                              : style;
    paint(&row, style, mark);
    for (const Lane *lane = grid->lanes; loaded && lane < grid->lanes + grid->count; lane++)
        if (!lane->hidden)
            draw_cell(grid, lane, &row, lane->shown.graphic ? graphic : style,
                      cell_of_row(grid, lane, &item.row));
    paint_line(&row, style, loaded ? "" : "(dropped from the spool)");
    if (loaded && spec->tend)
        spec->tend(view, &item, false);
}

static void draw_rows(View *view, TableScreen *table, Box box)
{
    Box header = box_take_top(&box, 1);
    uint64_t count = listing_count(table->listing);
    Grid grid = {.table = table};
    grid.top = scroll_to_show(table->position - LESSER(table->line, table->position),
                              table->position, count, box.height);
    grid.end = LESSER(count, grid.top + (uint64_t)box.height);
    table->line = table->position - grid.top;
    view->page_lines = GREATER(box.height - 1, 2);
    choose_lanes(&grid);
    measure(&grid);
    fit(&grid, box.width);
    paint(&header, STYLE_HEADING, " ");
    for (const Lane *lane = grid.lanes; lane < grid.lanes + grid.count; lane++)
        if (!lane->hidden)
            draw_cell(&grid, lane, &header, STYLE_HEADING, title_of(&grid, lane));
    for (uint64_t position = grid.top; position < grid.end; position++)
        draw_row(view, &grid, position, box_take_top(&box, 1));
    if (!count && table->caught_up) {
        const char *why = view->input.reading ? "Nothing yet." : table->spec->empty;
        box_take_left(&box, 1);
        paint_paragraphs(
            &box, STYLE_FAINT,
            bytes_of_text(listing_query(table->listing).filter ? "No row matches." : why));
    }
    buffer_free(&grid.text);
    buffer_free(&grid.cell);
}

static void draw_status(const TableScreen *table, Box *status)
{
    uint64_t count = listing_count(table->listing);
    if (count)
        paint_right(status, STYLE_FAINT,
                    phrase("  %s of %s%s", format_count(table->position + 1).text,
                           listing_is_cut(table->listing) ? "the top " : "",
                           format_count(count).text)
                        .text);
    if (table->following)
        paint_right(status, STYLE_CLIENT, "  following");
    const char *filter = listing_query(table->listing).filter;
    if (filter) {
        Buffer text = {0};
        text_escape(&text, bytes_of_text(filter));
        paint(status, STYLE_HEADING, "Filter: ");
        paint(status, STYLE_PLAIN, buffer_text(&text));
        paint(status, STYLE_PLAIN, "  ");
        buffer_free(&text);
    }
}

static void draw_note(View *view, TableScreen *table, Box *box, Box status)
{
    const TableSpec *spec = table->spec;
    Item item;
    if (!spec->note || !table_selection(table, &item))
        return;
    Buffer note = {0};
    spec->note(view, &item, &note);
    if (spec->note_lines) {
        Box room = box_take_bottom(box, LESSER(spec->note_lines + 1, box->height / 2));
        paint_rule(&room, "");
        paint_paragraphs(&room, STYLE_PLAIN, buffer_bytes(&note));
    } else {
        paint(&status, spec->style ? spec->style(view, &item) : STYLE_PLAIN, buffer_text(&note));
    }
    buffer_free(&note);
}

static void draw_preview(View *view, TableScreen *table, Box *box)
{
    bool beside = box->width >= PREVIEW_BESIDE_WIDTH;
    table->preview.wanted = table->spec->pictures && table->selected != NO_KEY &&
                            (beside || table->spec->pictures_below);
    if (!table->preview.wanted)
        return;
    Box room = beside
                   ? box_take_right(box, LESSER(box->width - LEAST_TABLE_WIDTH, box->width * 2 / 5))
                   : box_take_bottom(box, box->height / 2);
    if (beside)
        paint_divider(&room);
    draw_pictures(table->preview.pictures, table->preview.count, room);
    if (table->preview.key != table->selected)
        view_wake_in(view, 0);
}

void table_draw(View *view, void *state, Box box, Box status)
{
    TableScreen *table = state;
    draw_status(table, &status);
    draw_note(view, table, &box, status);
    draw_preview(view, table, &box);
    draw_rows(view, table, box);
}
