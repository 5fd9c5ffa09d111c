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
} PlacedColumn;

typedef struct {
    TableScreen *table;
    PlacedColumn lanes[MOST_SHOWN_COLUMNS];
    size_t count;
    int gap;           /* between columns */
    uint64_t top, end; /* positions */
    Buffer text, cell;
} TableLayout;

static bool is_bar(const PlacedColumn *lane)
{
    return lane->shown.graphic && !lane->shown.cell;
}

static void choose_lanes(TableLayout *layout)
{
    const TableScreen *table = layout->table;
    const Column *sort = listing_query(table->listing).sort;
    bool shows_sort = !sort;
    for (const Shown *shown = table->spec->columns; shown->name; shown++) {
        PlacedColumn lane = {*shown, table_column(table, shown->name)};
        if (lane.column == sort && !shown->graphic && !shown->cell) {
            lane.shown.optional = 0;
            shows_sort = true;
        }
        lane.hidden = !lane.column ||
                      (table->scope.connection && strcmp(shown->name, "conn") == 0) ||
                      (table->scope.one_packet &&
                       (strcmp(shown->name, "packet") == 0 || strcmp(shown->name, "time") == 0 ||
                        strcmp(shown->name, "from") == 0));
        layout->lanes[layout->count++] = lane;
    }
    if (!shows_sort)
        layout->lanes[layout->count++] = (PlacedColumn){{sort->name}, sort};
}

static Bytes title_of(TableLayout *layout, const PlacedColumn *lane)
{
    Query query = listing_query(layout->table->listing);
    layout->text.size = 0;
    buffer_add_text(&layout->text, lane->shown.title ? lane->shown.title : lane->shown.name);
    if (lane->column == query.sort && !lane->shown.graphic && !lane->shown.cell)
        buffer_add_text(&layout->text, query.descending ? glyph("▼", "v") : glyph("▲", "^"));
    return buffer_bytes(&layout->text);
}

static Bytes cell_of_row(TableLayout *layout, const PlacedColumn *lane, const Row *row)
{
    layout->text.size = 0;
    if (lane->shown.cell) {
        lane->shown.cell(&layout->text, row, lane->width);
        return buffer_bytes(&layout->text);
    }
    Value value = column_value(lane->column, row);
    if (is_present(value) && kind_is_text(lane->column->kind))
        value.text = bytes_head(value.text, MOST_CELL_BYTES);
    if (!is_bar(lane))
        value_format(&layout->text, lane->column->kind, value);
    else if (is_present(value) && lane->largest)
        add_bar(&layout->text, (uint64_t)imaxabs(value.integer), (uint64_t)lane->largest,
                (size_t)lane->width);
    return buffer_bytes(&layout->text);
}

static bool load(TableLayout *layout, uint64_t position, Item *item)
{
    item->key = listing_key_at(layout->table->listing, position);
    return row_reader_load(&layout->table->reader, item->key, &item->row);
}

static void widen(TableLayout *layout, size_t index, Bytes text)
{
    int *width = &layout->table->widths[index];
    int wanted = (int)LESSER(text_width(text), MOST_FITTED_WIDTH);
    *width = GREATER(*width, wanted);
}

static void measure(TableLayout *layout)
{
    Item item;
    for (uint64_t position = layout->top; position < layout->end; position++) {
        bool loaded = load(layout, position, &item);
        for (size_t i = 0; loaded && i < layout->count; i++) {
            PlacedColumn *lane = &layout->lanes[i];
            Value value =
                !lane->hidden && is_bar(lane) ? column_value(lane->column, &item.row) : NO_VALUE;
            if (is_present(value))
                lane->largest = GREATER(lane->largest, imaxabs(value.integer));
            else if (!lane->hidden && !lane->shown.stretch && !lane->shown.graphic)
                widen(layout, i, cell_of_row(layout, lane, &item.row));
        }
    }
    for (size_t i = 0; i < layout->count; i++) {
        PlacedColumn *lane = &layout->lanes[i];
        lane->hidden |= lane->shown.only_if_filled && layout->table->widths[i] == 0;
        if (!lane->hidden)
            widen(layout, i, title_of(layout, lane));
        lane->width = GREATER(lane->shown.width, layout->table->widths[i]);
    }
}

/* Hides columns until the rest fit. Returns the room that is then spare. */
static int hide_lanes(TableLayout *layout, int width)
{
    int spare = width;
    PlacedColumn *weakest = nullptr;
    for (PlacedColumn *lane = layout->lanes; lane < layout->lanes + layout->count; lane++) {
        if (lane->hidden)
            continue;
        spare -= lane->width + 1;
        if (lane->shown.optional > (weakest ? weakest->shown.optional - 1 : 0))
            weakest = lane;
    }
    if (spare >= 0 || !weakest)
        return GREATER(spare, 0);
    weakest->hidden = true;
    return hide_lanes(layout, width);
}

static void fit(TableLayout *layout, int width)
{
    int spare = hide_lanes(layout, width), visible = 0, stretch = 0;
    for (const PlacedColumn *lane = layout->lanes; lane < layout->lanes + layout->count; lane++) {
        visible += !lane->hidden;
        stretch += lane->hidden ? 0 : lane->shown.stretch;
    }
    layout->gap = spare >= 2 * visible ? 2 : 1;
    spare -= (layout->gap - 1) * (visible - 1);
    for (PlacedColumn *lane = layout->lanes; stretch && lane < layout->lanes + layout->count;
         lane++)
        lane->width += spare * lane->shown.stretch / stretch;
}

static void draw_cell(TableLayout *layout, const PlacedColumn *lane, Box *row, Style style,
                      Bytes text)
{
    bool numeric = !lane->shown.graphic && !kind_is_text(lane->column->kind);
    layout->cell.size = 0;
    (numeric ? add_right : add_left)(&layout->cell, text, (size_t)lane->width);
    if (row->width > lane->width)
        buffer_fill(&layout->cell, ' ', (size_t)LESSER(layout->gap, row->width - lane->width));
    paint(row, style, buffer_text(&layout->cell));
}

static void draw_row(View *view, TableLayout *layout, uint64_t position, Box row)
{
    const TableSpec *spec = layout->table->spec;
    Item item;
    bool loaded = load(layout, position, &item), selected = item.key == layout->table->selected;
    Style style = loaded && spec->style ? spec->style(view, &item) : STYLE_PLAIN;
    const char *mark = " ";
    if (style == STYLE_ERROR)
        mark = "!";
    else if (style == STYLE_WARNING)
        mark = "?";
    style = selected ? style_when_selected(style) : style;
    Style graphic = style;
    if (!selected)
        graphic = STYLE_ACCENT;
    else if (style == STYLE_SELECTED)
        graphic = STYLE_SELECTED_GRAPHIC;
    paint(&row, style, mark);
    for (const PlacedColumn *lane = layout->lanes; loaded && lane < layout->lanes + layout->count;
         lane++)
        if (!lane->hidden)
            draw_cell(layout, lane, &row, lane->shown.graphic ? graphic : style,
                      cell_of_row(layout, lane, &item.row));
    paint_line(&row, style, loaded ? "" : "(dropped from the spool)");
    if (loaded && spec->tend)
        spec->tend(view, &item, false);
}

static void draw_rows(View *view, TableScreen *table, Box box)
{
    Box header = box_take_top(&box, 1);
    uint64_t count = listing_count(table->listing);
    TableLayout layout = {.table = table};
    layout.top = scroll_to_show(table->position - LESSER(table->line, table->position),
                                table->position, count, box.height);
    layout.end = LESSER(count, layout.top + (uint64_t)box.height);
    table->line = table->position - layout.top;
    view->page_lines = GREATER(box.height - 1, 2);
    choose_lanes(&layout);
    measure(&layout);
    fit(&layout, box.width);
    paint(&header, STYLE_HEADING, " ");
    for (const PlacedColumn *lane = layout.lanes; lane < layout.lanes + layout.count; lane++)
        if (!lane->hidden)
            draw_cell(&layout, lane, &header, STYLE_HEADING, title_of(&layout, lane));
    for (uint64_t position = layout.top; position < layout.end; position++)
        draw_row(view, &layout, position, box_take_top(&box, 1));
    if (!count && table->caught_up) {
        const char *why = view->input.reading ? "Nothing yet." : table->spec->empty;
        box_take_left(&box, 1);
        paint_paragraphs(
            &box, STYLE_FAINT,
            bytes_of_text(listing_query(table->listing).filter ? "No row matches." : why));
    }
    buffer_free(&layout.text);
    buffer_free(&layout.cell);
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
        Buffer text = {};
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
    Buffer note = {};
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
