/* The view's loop: keys first, then a slice of reading and a slice of the screen's work. */
#include <unistd.h>

#include "analyzer/words/units.h"
#include "tui/commands/commands.h"
#include "tui/commands/view_input.h"
#include "tui/curses/key_watch.h"
#include "tui/print/console.h"
#include "tui/screens/screens.h"
#include "tui/screens/view.h"

static constexpr Nanos SLICE = 10 * MILLISECOND;
static constexpr Nanos FIRST_SLICE = 20 * MILLISECOND;
static constexpr Nanos REDRAW_INTERVAL = 100 * MILLISECOND;

typedef struct {
    View view;
    ViewInput input;
    bool touched; /* by a key */
    uint64_t drawn_version;
    Nanos drawn_at;
} Loop;

/* A file that is one packet or one map has no connections worth a first look. */
static void choose_first_tab(View *view)
{
    const Store *store = view->store;
    const StoredConnection *only =
        store->connections.count == 2 ? store_connection(store, 1) : nullptr;
    if (view->tab != TAB_CONNECTIONS || !only || only->connection->origin != ORIGIN_FILE ||
        view->options->filter || view->options->sort)
        return;
    if (store->maps.count)
        view_switch_tab(view, TAB_MAPS);
    else
        view_switch_tab(view, store->message_count ? TAB_MESSAGES : TAB_FINDINGS);
    if (store->maps.count == 1)
        view_push(view, map_screen(store->maps.items[0].map));
}

static void read_input_slice(Loop *loop, Nanos length)
{
    View *view = &loop->view;
    ViewInput *input = &loop->input;
    bool was_reading = input->reading != nullptr;
    view_input_read(input, clock_steady() + length);
    view->input =
        (InputState){run_name(input->run), run_is_live(input->run), input->reading != nullptr,
                     input->reading ? run_progress(input->reading) : -1,
                     input->failed ? input->failure.text : nullptr};
    if (!was_reading || input->reading)
        return;
    view->changed = true;
    view->diff = input->compared ? &input->diff_rows : nullptr;
    if (input->old.world.first && input->new.world.first && !input->diff_rows.count) {
        view->old_map = world_map(&input->old.world);
        view->new_map = world_map(&input->new.world);
    }
    if (!loop->touched)
        choose_first_tab(view);
}

/* Nothing was read, so there is nothing to look at. */
static bool is_hopeless(const Loop *loop)
{
    return loop->input.failed && (loop->input.against_run || !loop->input.store->connections.count);
}

static void redraw_if_due(Loop *loop)
{
    View *view = &loop->view;
    bool moving = view->job || (view->input.reading && view->input.progress >= 0) ||
                  (!view->paused && loop->drawn_version != view->store->version);
    Nanos wait = loop->drawn_at + REDRAW_INTERVAL - clock_steady();
    if (!view->answering && !view->changed && (!moving || wait > 0)) {
        if (moving)
            view_wake_in(view, wait);
        return;
    }
    view->answering = view->changed = false;
    view_draw(view);
    loop->drawn_version = view->store->version;
    loop->drawn_at = clock_steady();
}

static void report_to_watch(const Loop *loop)
{
    const ViewInput *input = &loop->input;
    bool may_quit = !input->failed && !(input->reading && input->options->input.write_path);
    key_watch_report((KeyWatchState){.typing = loop->view.prompt.handler != nullptr,
                                     .may_quit = may_quit,
                                     .may_interrupt = may_quit && !run_is_live(input->run)});
}

/* Keys that come in a burst share one redraw. */
static void answer_keys(Loop *loop)
{
    View *view = &loop->view;
    Nanos limit = clock_steady() + 2 * SLICE;
    while (!view->quit && clock_steady() < limit) {
        int press = terminal_key();
        if (press == NO_PRESS) {
            report_to_watch(loop);
            return;
        }
        loop->touched = view->answering = true;
        view_press(view, press);
        view_work(view, clock_steady() + SLICE);
        view_wake_in(view, 0); /* curses may hold keys that poll() cannot see */
    }
}

static bool wants_to_leave(void *context)
{
    const View *view = context;
    return view->quit || console_interrupted() || key_watch_saw_quit();
}

static void run_loop(Loop *loop)
{
    View *view = &loop->view;
    const ViewInput *input = &loop->input;
    view->answering = true;
    while (!view->quit && !console_interrupted() && !is_hopeless(loop)) {
        view_work(view, clock_steady() + SLICE);
        answer_keys(loop);
        redraw_if_due(loop);
        bool busy = input->reading && !input->idle;
        if (!terminal_wait(input->reading ? run_fd(input->reading) : -1, busy ? 0 : view->sleep))
            break;
        read_input_slice(loop, SLICE);
    }
}

static bool show(Loop *loop, Error *error)
{
    loop->view = (View){.options = loop->input.options,
                        .store = loop->input.store,
                        .totals = report_totals(loop->input.report),
                        .fields = report_fields(loop->input.report)};
    bool shown = view_start(&loop->view, error) && terminal_open(error);
    if (shown) {
        paint_start();
        report_to_watch(loop);
        read_input_slice(loop, FIRST_SLICE);
        run_loop(loop);
        paint_end();
        terminal_close();
    }
    view_input_stop(&loop->input);
    return shown;
}

Exit command_view(const Options *options)
{
    Error error;
    if (!terminal_check(&error))
        return refuse(&error);
    Loop *loop = NEW(Loop);
    bool shown =
        view_input_open(&loop->input, options, (Brake){wants_to_leave, &loop->view}, &error) &&
        show(loop, &error);
    if (shown && console_interrupted()) {
        report_print(loop->input.report, FORMAT_TEXT);
        console_flush();
    }
    /* Quitting leaves nothing undone, unless there was a file to write. */
    if (shown && (console_interrupted() || options->input.write_path))
        console_note_stop(loop->input.run);
    Exit outcome = EXIT_FINE;
    if (!shown)
        outcome = refuse(&error);
    else if (loop->input.failed)
        outcome = refuse(&loop->input.failure);
    if (loop->view.estimator && estimator_is_busy(loop->view.estimator)) {
        /* Its compressor cannot be stopped, and may take seconds over one sprite. */
        _exit((int)console_exit_code(outcome));
    }
    view_finish(&loop->view);
    view_input_free(&loop->input);
    free(loop);
    return outcome;
}
