/* Searching a table's columns for text, a slice of time at a go. */
#include "analyzer/words/units.h"
#include "tui/screens/table.h"

enum {
    CHEAP_ROWS_PER_LOOK_AT_CLOCK = 32,
};

typedef struct {
    const Column *columns[MOST_SHOWN_COLUMNS];
    size_t count;
    Buffer text;
} Searched;

/* Numbers are only worth formatting if the needle could be part of one. */
static Searched columns_to_search(View *view, const TableScreen *table)
{
    bool numeric = strspn(buffer_text(&view->needle), "0123456789,.-") == view->needle.size;
    Searched searched = {};
    for (const Shown *shown = table->spec->columns; shown->name; shown++) {
        const Column *column = table_column(table, shown->name);
        if (column && !shown->graphic && (numeric || kind_is_text(column->kind)))
            searched.columns[searched.count++] = column;
    }
    return searched;
}

static bool row_matches(const View *view, Searched *searched, const Row *row)
{
    for (size_t i = 0; i < searched->count; i++) {
        ValueKind kind = searched->columns[i]->kind;
        Value value = column_value(searched->columns[i], row);
        if (!is_present(value))
            continue;
        if (!kind_is_text(kind)) {
            searched->text.size = 0;
            if ((kind == KIND_SIZE || kind == KIND_COUNT) &&
                !bytes_contain(buffer_bytes(&view->needle), ","))
                add_integer(&searched->text, value.integer);
            else
                value_format(&searched->text, kind, value);
            value = bytes_value(buffer_bytes(&searched->text));
        }
        if (view_finds(view, value.text))
            return true;
    }
    return false;
}

void table_search(View *view, void *state, bool forward)
{
    TableScreen *table = state;
    table->following = false;
    table->search.position = table->position;
    table->search.left = table->search.all = listing_count(table->listing);
    table->search.forward = forward;
    if (!table->search.left)
        view_notify_not_found(view);
}

/* The listing stands still meanwhile, so positions hold. */
void table_go_on_searching(View *view, TableScreen *table, Nanos deadline)
{
    Searched searched = columns_to_search(view, table);
    uint64_t count = table->search.all, *position = &table->search.position;
    unsigned stride = table->spec->source->cheap ? CHEAP_ROWS_PER_LOOK_AT_CLOCK : 1;
    bool found = false;
    while (!found && table->search.left) {
        *position = (*position + (table->search.forward ? 1 : count - 1)) % count;
        Row row;
        found = row_reader_load(&table->reader, listing_key_at(table->listing, *position), &row) &&
                row_matches(view, &searched, &row);
        if (--table->search.left % stride == 0 && clock_steady() >= deadline)
            break;
    }
    buffer_free(&searched.text);
    if (found) {
        table->search.left = 0;
        table->line = (uint64_t)view->page_lines / 2;
        table_select(table, *position);
        view_wake_in(view, 0);
        view->changed = true;
    } else if (table->search.left) {
        view_show_job(view, "searching", 1 - (double)table->search.left / (double)count);
    } else {
        view_notify_not_found(view);
    }
}
