/* The keys of every table. */
#include "analyzer/words/units.h"
#include "tui/screens/table.h"

/* With what is still being worked on, so that one change can follow another. */
static Query latest_query(const TableScreen *table)
{
    return listing_query(table->pending ? table->pending : table->listing);
}

static void open_selection(View *view, void *state, int press)
{
    TableScreen *table = state;
    Item item;
    if (press != 'v' && table->spec->open) {
        if (table_selection(table, &item))
            view_push(view, table->spec->open(view, &item));
    } else if (!table_make_preview(view, table, clock_steady() + PATIENCE)) {
        view_notify(view, STYLE_PLAIN, "The scene is far off; 7 shows it, with progress");
    } else if (table->preview.count) {
        view_push(view, pictures_screen(table->preview.pictures, table->preview.count));
    } else {
        view_notify(view, STYLE_PLAIN, "This row has no picture");
    }
}

static bool on_filter(View *view, void *state, const char *text, Error *error)
{
    Query query = latest_query(state);
    query.filter = text_trim(bytes_of_text(text)).size ? text : nullptr;
    return table_ask(view, state, query, "filtering", error);
}

static void ask_filter(View *view, void *state, int)
{
    TableScreen *table = state;
    const char *filter = latest_query(table).filter;
    prompt_open(&view->prompt, "Filter: ", filter ? filter : "", on_filter, table);
    const RowType *type = table->spec->source->type();
    buffer_add_text(&view->prompt.hint,
                    "Compare with == != < <= > >= or ~ \"glob*\". Join with && || !. Columns:\n");
    for (size_t i = 0; i < type->count; i++)
        buffer_printf(&view->prompt.hint, "%s ", type->columns[i].name);
}

static void sort_by(View *view, TableScreen *table, const Column *column)
{
    Query query = latest_query(table);
    query.sort = column;
    query.descending = column && column_sorts_downward(column);
    table_ask(view, table, query, "sorting", &(Error){});
}

static void on_column(View *view, void *state, size_t index)
{
    TableScreen *table = state;
    sort_by(view, table, index ? &table->spec->source->type()->columns[index - 1] : nullptr);
}

static void ask_sort(View *view, void *state, int)
{
    TableScreen *table = state;
    const RowType *type = table->spec->source->type();
    const Column *sort = latest_query(table).sort;
    Strings names = {};
    PUSH(names, "(as in the input)");
    for (size_t i = 0; i < type->count; i++)
        PUSH(names, type->columns[i].name);
    view_push(view, menu_screen(phrase("sort by"), names,
                                sort ? (size_t)(sort - type->columns) + 1 : 0, on_column, table));
}

static void sort_by_size(View *view, void *state, int)
{
    static const char *const names[] = {"bytes", "wire_bytes", "new_bytes", "severity"};
    const Column *column = nullptr;
    for (size_t i = 0; !column && i < COUNT_OF(names); i++)
        column = table_column(state, names[i]);
    sort_by(view, state, latest_query(state).sort == column ? nullptr : column);
}

static void reverse(View *view, void *state, int press)
{
    Query query = latest_query(state);
    query.descending = !query.descending;
    if (query.sort)
        table_ask(view, state, query, "sorting", &(Error){});
    else
        ask_sort(view, state, press);
}

static void follow(View *, void *state, int)
{
    TableScreen *table = state;
    table->following = !table->following;
}

static void save(View *view, void *state, int press)
{
    TableScreen *table = state;
    const TableSpec *spec = table->spec;
    Item item;
    /* A packet's picture is the scene, which is not the packet. */
    bool as_picture = press == 'w' && spec->source != &packet_source &&
                      table_make_preview(view, table, clock_steady() + PATIENCE);
    const Picture *picture = nullptr;
    for (size_t i = 0; as_picture && i < table->preview.count; i++)
        if (table->preview.pictures[i].image.width)
            picture = &table->preview.pictures[i];
    if (picture)
        save_picture(view, picture);
    else if (spec->save_bytes && table_selection(table, &item))
        spec->save_bytes(view, &item);
    else
        view_notify(view, STYLE_PLAIN, "There is nothing here to save");
}

/* clang-format off */
const Key table_keys[] = {
    {{PRESS_ENTER, 'l', SPECIAL(KEY_RIGHT)}, "Enter", "open", "Open the selection; so do l and Right", open_selection},
    {{'f'}, "f", "filter", "Show only the rows that match an expression", ask_filter},
    {{'s'}, "s", "sort", "Sort by any column", ask_sort},
    {{'S'}, "S", nullptr, "Sort by size, or stop sorting by it", sort_by_size},
    {{'r'}, "r", nullptr, "Reverse the sort", reverse},
    {{'F'}, "F", "follow", "Keep the newest row selected, until the next move", follow},
    {{'v'}, "v", nullptr, "Show the selection's picture on the whole screen", open_selection},
    {{'w', 'W'}, "w", "save", "Save the picture as a PNG, or else the bytes; W always the bytes", save},
    {{}},
};
/* clang-format on */
