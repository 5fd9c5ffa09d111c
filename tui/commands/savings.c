#include "tui/commands/commands.h"
#include "tui/print/long_work.h"
#include "tui/print/savings_text.h"

typedef struct {
    Savings savings;
    Run *run;
    LongWork work;
    bool is_read;
} Measuring;

/* While the input is read, the progress and any signal are its own. */
static bool show_progress(void *context, double fraction)
{
    Measuring *state = context;
    if (state->is_read)
        return long_work_progress(&state->work, fraction);
    progress_show("Measuring", run_progress(state->run));
    return true;
}

static Exit conclude(Measuring *state, const Options *options)
{
    const Savings *savings = &state->savings;
    state->work = long_work_after(state->run, "Repacking");
    state->is_read = true;
    bool finished = savings_finish(&state->savings);
    progress_clear();
    if (!finished)
        return refuse(&(Error){"interrupted"});
    const char *shortfall = nullptr;
    if (savings->connections == 0)
        shortfall = "no server's packets were read; 'spritecap report' shows what there is";
    else if (run_outcome(state->run)->missing)
        shortfall = "some game traffic is missing, and the figures are for the rest; 'spritecap "
                    "validate' says why";
    else if (savings->pixels.unexamined || savings->encode.unexamined)
        shortfall = "some sprites are past the limit on pixels to examine, and save nothing here";
    if (options->format == FORMAT_JSON)
        savings_add_json(console_out(), savings, !shortfall);
    else if (savings->connections)
        savings_add_text(console_out(), savings, run_short_name(state->run), options);
    if (shortfall)
        say("%s", shortfall);
    return shortfall ? EXIT_INCOMPLETE : EXIT_FINE;
}

Exit command_savings(const Options *options)
{
    Measuring state = {};
    savings_init(&state.savings, &(RepackOptions){.progress = show_progress, .context = &state});
    bool read = read_whole_input(&options->input, savings_sink(&state.savings), &state.run,
                                 EXIT_INCOMPLETE);
    Exit exit = read ? conclude(&state, options) : EXIT_UNUSABLE;
    run_free(state.run);
    savings_free(&state.savings);
    return exit;
}
