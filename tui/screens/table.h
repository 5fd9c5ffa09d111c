/* The screen that lists rows. It brings scrolling, search, sorting, the filter bar, and a preview
 * of the selection. A TableSpec says the rest. */
#pragma once

#include "tui/screens/screens.h"

/* How long a key may wait for its rows or its picture. */
constexpr Nanos PATIENCE = 200 * MILLISECOND;

typedef struct {
    const char *name;    /* of the Column that it shows, and sorts by */
    const char *title;   /* null for the name */
    int width;           /* at least; it widens to fit, unless it stretches */
    int stretch;         /* its share of the spare room */
    int optional;        /* the highest go first where room is short; 0 stays */
    bool only_if_filled; /* it appears once a row on the screen has had a value */
    bool graphic;        /* a bar of the Column's value, unless there is a `cell` */
    /* Makes the text in place of the Column. `width` is final only for one that stretches. */
    void (*cell)(Buffer *out, const Row *row, int width);
} Shown;

/* The selection, or another row, and its key. */
typedef struct {
    Row row;
    uint64_t key;
} Item;

enum {
    NOT_READY = -1,
};

/* Those after `empty` may be null. */
typedef struct {
    const RowSource *source;
    const Shown *columns; /* ends with one without a name */
    const char *empty;    /* what to say without rows */
    Screen *(*open)(View *view, const Item *item);
    Style (*style)(View *view, const Item *item);
    Spot (*spot)(View *view, const Item *item);
    /* Makes up to two and returns how many, or NOT_READY at the deadline. */
    int (*pictures)(View *view, const Item *item, Picture *pictures, Nanos deadline);
    /* Words on the selection: under the table in `note_lines`, or else in the status line. */
    void (*note)(View *view, const Item *item, Buffer *out);
    void (*save_bytes)(View *view, const Item *item);
    /* For each row that is drawn, and with null for each turn at work. */
    void (*tend)(View *view, const Item *item, bool all_wanted);
    const Key *keys;
    int note_lines;
    bool pictures_below; /* where there is no room beside the table */
} TableSpec;

enum {
    MOST_SHOWN_COLUMNS = 20,
};

typedef struct {
    const TableSpec *spec;
    Scope scope;
    RowReader reader;
    Listing *listing;
    Listing *pending;   /* takes its place once it is whole */
    const char *reason; /* for the pending one; null for a mere refresh */
    Nanos next_refresh;
    bool caught_up;

    uint64_t selected; /* a key, or NO_KEY */
    uint64_t position; /* of that, in the listing */
    uint64_t line;     /* and on the screen */
    bool following;
    int widths[MOST_SHOWN_COLUMNS]; /* they only grow, so that scrolling does not shake them */

    struct {
        uint64_t position, left, all;
        bool forward;
    } search;

    struct {
        bool wanted;
        uint64_t key;
        Picture pictures[2];
        size_t count;
    } preview;
} TableScreen;

Screen *table_screen(View *view, const TableSpec *spec, Scope scope, Phrase title);

/* Sets the filter and the sort key of the command line. Either may be null. */
bool table_start_with(View *view, TableScreen *table, const char *filter, const char *sort,
                      Error *error);

/* False without a selection. */
bool table_selection(TableScreen *table, Item *item);

/* The parts of the table screen. */
void table_select(TableScreen *table, uint64_t position);
bool table_ask(View *view, TableScreen *table, Query query, const char *reason, Error *error);
bool table_make_preview(View *view, TableScreen *table, Nanos deadline);
void table_draw(View *view, void *state, Box box, Box status);
void table_search(View *view, void *state, bool forward);
void table_go_on_searching(View *view, TableScreen *table, Nanos deadline);
extern const Key table_keys[];

/* Null if the table has none of that name. */
static inline const Column *table_column(const TableScreen *table, const char *name)
{
    return column_find(table->spec->source->type(), bytes_of_text(name), nullptr);
}
