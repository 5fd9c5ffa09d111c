/* A table's rows and selection, and the work that keeps them up to date. */
#include "tui/screens/table.h"

#include <inttypes.h>

#include "analyzer/words/units.h"

static constexpr Nanos REFRESH_INTERVAL = 200 * MILLISECOND;

void table_select(TableScreen *table, uint64_t position)
{
    uint64_t count = listing_count(table->listing);
    table->position = step_within(position, 0, count);
    table->selected = count ? listing_key_at(table->listing, table->position) : NO_KEY;
}

/* The selection is a key, so it stays on its row whatever comes or goes around it. */
static void find_selection(TableScreen *table)
{
    uint64_t position =
        table->selected == NO_KEY ? 0 : listing_position_of(table->listing, table->selected);
    if (table->following) {
        table->line = listing_count(table->listing);
        position = listing_query(table->listing).sort ? 0 : listing_count(table->listing);
    }
    table_select(table, position == NO_KEY ? table->position : position);
}

bool table_selection(TableScreen *table, Item *item)
{
    item->key = table->selected;
    return item->key != NO_KEY && row_reader_load(&table->reader, item->key, &item->row);
}

bool table_ask(View *view, TableScreen *table, Query query, const char *reason, Error *error)
{
    Listing *listing = listing_new(table->spec->source, view->store, table->scope, query, error);
    if (!listing)
        return false;
    listing_free(table->pending);
    table->pending = listing;
    table->reason = reason;
    return true;
}

static void adopt_pending(TableScreen *table)
{
    Query old = listing_query(table->listing), new = listing_query(table->pending);
    if (new.sort && (new.sort != old.sort || new.descending != old.descending)) {
        table->selected = NO_KEY;
        table->following = false;
    }
    listing_free(table->listing);
    table->listing = table->pending;
    table->pending = nullptr;
    table->next_refresh = clock_steady() + REFRESH_INTERVAL;
    table->search.left = 0;
}

bool table_start_with(View *view, TableScreen *table, const char *filter, const char *sort,
                      Error *error)
{
    Query query = {filter};
    if (sort &&
        !sort_parse(table->spec->source->type(), sort, &query.sort, &query.descending, error))
        return false;
    if (!table_ask(view, table, query, nullptr, error))
        return false;
    adopt_pending(table);
    return true;
}

static void take_in_rows(View *view, TableScreen *table, Nanos deadline)
{
    bool frozen = view->paused && table->caught_up;
    if (!table->pending && !frozen && listing_is_stale(table->listing)) {
        if (clock_steady() >= table->next_refresh)
            table_ask(view, table, listing_query(table->listing), nullptr, &(Error){});
        view_wake_in(view, REFRESH_INTERVAL);
    }
    if (table->pending && listing_work(table->pending, deadline)) {
        adopt_pending(table);
        view->changed = true;
        frozen = false;
    } else if (table->pending && table->reason) {
        view_show_job(view, table->reason, listing_progress(table->pending));
    } else if (table->pending) {
        view_wake_in(view, 0);
    }
    if (!frozen)
        table->caught_up = listing_work(table->listing, deadline);
    if (!table->caught_up && !view->job)
        view_show_job(view, "listing", listing_progress(table->listing));
}

bool table_make_preview(View *view, TableScreen *table, Nanos deadline)
{
    if (table->preview.key == table->selected || !table->spec->pictures)
        return true;
    Picture made[2] = {};
    Item item;
    int count =
        table_selection(table, &item) ? table->spec->pictures(view, &item, made, deadline) : 0;
    for (size_t i = 0; i < COUNT_OF(made); i++) {
        picture_free(&table->preview.pictures[i]);
        table->preview.pictures[i] = made[i];
    }
    bool ready = count != NOT_READY;
    view->changed |= ready || table->preview.count;
    table->preview.count = ready ? (size_t)count : 0;
    table->preview.key = ready ? table->selected : NO_KEY;
    return ready;
}

static void work(View *view, void *state, Nanos deadline)
{
    TableScreen *table = state;
    if (table->search.left) {
        table_go_on_searching(view, table, deadline);
        return;
    }
    take_in_rows(view, table, deadline);
    find_selection(table);
    if (table->spec->tend)
        table->spec->tend(view, nullptr, listing_reads_changing(table->listing));
    if (table->preview.wanted && (view->answering || !table_make_preview(view, table, deadline)))
        view_wake_in(view, 0);
}

static bool cancel(View *view, void *state)
{
    TableScreen *table = state;
    if (table->search.left) {
        table->search.left = 0;
        return true;
    }
    if (table->pending && table->reason) {
        listing_free(table->pending);
        table->pending = nullptr;
        return true;
    }
    Query query = listing_query(table->listing);
    return !table->caught_up && (query.filter || query.sort) &&
           table_start_with(view, table, nullptr, nullptr, &(Error){});
}

static void move_selection(View *view, void *state, int64_t lines)
{
    TableScreen *table = state;
    uint64_t old = table->position;
    table->following = false;
    table->search.left = 0;
    table_select(table, step_within(old, lines, listing_count(table->listing)));
    if (imaxabs(lines) < view->page_lines / 2) /* a page turns under the selection instead */
        table->line = step_within(table->line, (int64_t)(table->position - old), UINT64_MAX);
}

static bool go_to(View *view, void *state, uint64_t packet)
{
    TableScreen *table = state;
    if (!table->spec->source->first_from || table->scope.one_packet ||
        listing_query(table->listing).sort)
        return false;
    listing_work(table->listing, clock_steady() + PATIENCE);
    table->selected = table->spec->source->first_from(view->store, packet);
    table->following = false;
    table->line = (uint64_t)view->page_lines / 2;
    find_selection(table);
    return true;
}

static Spot spot(View *view, void *state)
{
    TableScreen *table = state;
    Item item;
    return table->spec->spot && table_selection(table, &item) ? table->spec->spot(view, &item)
                                                              : (Spot){};
}

static void free_table(void *state)
{
    TableScreen *table = state;
    row_reader_free(&table->reader);
    listing_free(table->listing);
    listing_free(table->pending);
    for (size_t i = 0; i < COUNT_OF(table->preview.pictures); i++)
        picture_free(&table->preview.pictures[i]);
    free(table);
}

Screen *table_screen(View *view, const TableSpec *spec, Scope scope, Phrase title)
{
    static const ScreenKind kind = {table_draw, free_table,     move_selection,
                                    work,       cancel,         table_search,
                                    spot,       .go_to = go_to, .keys = table_keys};
    TableScreen *table = NEW(TableScreen);
    table->spec = spec;
    table->scope = scope;
    table->reader = row_reader(spec->source, view->store, scope);
    table->reader.wants_labels = true;
    table->listing = listing_new(spec->source, view->store, scope, (Query){}, &(Error){});
    table->selected = table->preview.key = NO_KEY;
    return screen_new(&kind, table, spec->keys, title);
}
