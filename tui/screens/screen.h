/* What a screen is, and what the view offers to every screen. */
#pragma once

#include "analyzer/report/totals.h"
#include "analyzer/rows/field_sums.h"
#include "analyzer/store/diff_rows.h"
#include "analyzer/store/estimates.h"
#include "analyzer/store/replay.h"
#include "tui/cli/options.h"
#include "tui/curses/picture.h"
#include "tui/curses/prompt.h"

typedef struct Screen Screen;

/* One table gives the dispatch, the key bar and the help. It ends with a row without a name. */
typedef struct {
    int presses[8];
    const char *name;
    const char *label; /* in the key bar; null leaves it out */
    const char *help;
    void (*act)(View *view, void *state, int press);
} Key;

/* Where in the input a screen is. A connection of 0 is nowhere, and a packet may be NO_KEY. */
typedef struct {
    uint32_t connection;
    uint64_t packet;
} Spot;

/* Lines for `move` that lead to either end. */
constexpr int64_t FAR_AWAY = INT64_MAX / 2;

/* All but `draw` and `free` may be null. */
typedef struct {
    /* `status` is the line under the screen. */
    void (*draw)(View *view, void *state, Box box, Box status);
    void (*free)(void *state);
    void (*move)(View *view, void *state, int64_t lines);
    /* Works until `deadline` at most. With more to do, it calls view_wake_in(). */
    void (*work)(View *view, void *state, Nanos deadline);
    /* Stops long work, if there is any. */
    bool (*cancel)(View *view, void *state);
    /* Looks for `view->needle`, after or before the selection. */
    void (*search)(View *view, void *state, bool forward);
    Spot (*spot)(View *view, void *state);
    /* Shows a spot that was selected on another tab. */
    void (*visit)(View *view, void *state, Spot spot);
    /* Goes to the moment of a packet, of any connection. False if it cannot show moments. */
    bool (*go_to)(View *view, void *state, uint64_t packet);
    const Key *keys;
} ScreenKind;

struct Screen {
    const ScreenKind *kind;
    void *state;
    const Key *keys; /* beside its kind's; may be null */
    Phrase title;
    Screen *below; /* where Esc leads */
};

typedef enum {
    TAB_CONNECTIONS,
    TAB_PACKETS,
    TAB_MESSAGES,
    TAB_SPRITES,
    TAB_SIZES,
    TAB_FINDINGS,
    TAB_SCENE,
    TAB_MAPS,
    TAB_DIFF,
    TAB_FIELDS,
    TAB_COUNT,
} Tab;

/* How the reading of the input stands. */
typedef struct {
    const char *name;
    bool live, reading;
    double progress;     /* below 0 where it is unknown */
    const char *failure; /* or null */
} InputState;

struct View {
    const Options *options;
    Store *store;
    const Totals *totals;
    const FieldSums *fields;
    InputState input;
    const DiffRows *diff; /* null until both sides are read */
    const Map *old_map, *new_map;

    Screen *tabs[TAB_COUNT]; /* the top screen of each; null before its first visit */
    Tab tab;
    int page_lines;
    Prompt prompt;
    Buffer needle;
    Buffer notice; /* until the next key */
    Style notice_style;
    bool paused, quit;
    Moment awaited; /* that of --at, until the input has come to it */

    /* What `work` has to tell the loop. */
    const char *job; /* long work in hand, or null */
    double job_progress;
    Nanos sleep;
    bool changed;
    bool answering; /* a key waits for its redraw, so put off whatever can wait */

    Estimator *estimator;
    struct {
        uint32_t connection;
        Replay *replay;
    } replays[8];
    struct {
        Image image;
        Buffer bytes, path;
    } saving;
};

Screen *screen_new(const ScreenKind *kind, void *state, const Key *keys, Phrase title);

/* `screen` may be null, which does nothing. */
void view_push(View *view, Screen *screen);
void view_pop(View *view);
[[gnu::format(printf, 3, 4)]]
void view_notify(View *view, Style style, const char *format, ...);
void view_wake_in(View *view, Nanos time);
void view_show_job(View *view, const char *job, double progress);

/* The replays of the last few connections are kept, with their snapshots. */
Replay *view_replay(View *view, uint32_t connection);

/* Whether `text` holds what is being searched for, in any case. */
bool view_finds(const View *view, Bytes text);
void view_notify_not_found(View *view);

/* Moves `*index` to the next of `count` lines that holds it, going round, or says that none does.
 */
typedef void LineWriter(Buffer *out, const void *state, uint64_t index);
bool view_search_lines(View *view, LineWriter *add_line, const void *state, uint64_t count,
                       bool forward, uint64_t *index);

/* In seconds, as the lists have it. */
Phrase time_in_input(const Store *store, const Packet *packet);

/* `index` moved by `lines`, and kept below `count`. */
uint64_t step_within(uint64_t index, int64_t lines, uint64_t count);

/* The first line to show, so that `selected` is among `height` of them. */
uint64_t scroll_to_show(uint64_t top, uint64_t selected, uint64_t count, int height);

/* These ask for a file name, and before replacing a file. They copy what they are given. */
void save_picture(View *view, const Picture *picture);
void save_bytes(View *view, Bytes bytes, Phrase name);
