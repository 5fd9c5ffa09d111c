#include "tui/commands/view_input.h"

#include "analyzer/store/intake.h"
#include "analyzer/words/units.h"

static bool open_against(ViewInput *input, Error *error)
{
    const Options *options = input->options;
    input->against = input->first;
    input->against.names = &options->against;
    input->against.name_count = 1;
    input->against.interface = input->against.capture_filter = input->against.write_path = nullptr;
    input->against.duration = 0;
    input->against.stop_after_init = true;

    input->against_run = run_open(&input->against, inits_sink(&input->new), error);
    return input->against_run != nullptr;
}

bool view_input_open(ViewInput *input, const Options *options, Brake stop_request, Error *error)
{
    *input =
        (ViewInput){options, store_new(error), report_new(&input->run), .first = options->input};
    inits_init(&input->old);
    inits_init(&input->new);
    if (!input->store)
        return false;
    input->sinks[0] = report_sink(input->report);
    input->sinks[1] = store_sink(input->store);
    input->sinks[2] = options->against ? inits_sink(&input->old) : (Sink){};
    Sink sink = sink_chain(input->sinks, COUNT_OF(input->sinks));
    input->first.is_on_screen = true;
    input->first.writes_files = true; /* the save key does */
    input->first.stop_request = stop_request;
    input->first.stop_after_init = options->against && !options->input.duration;
    input->reading = input->run = run_open(&input->first, sink, error);
    if (!input->run)
        return false;
    if (!options->spool.lifted && (options->spool.given || run_is_live(input->run)))
        store_limit(input->store, options->spool.given ? options->spool.bytes : LIVE_SPOOL_BYTES);
    return !options->against || open_against(input, error);
}

void view_input_free(ViewInput *input)
{
    if (input->run)
        run_free(input->run);
    if (input->against_run)
        run_free(input->against_run);
    free(input->diff_rows.items);
    diff_free(&input->diff);
    inits_free(&input->old);
    inits_free(&input->new);
    report_free(input->report);
    store_free(input->store);
}

static void compare(ViewInput *input)
{
    const Strings *ignored = &input->options->ignored;
    input->diff = diff_inits(&input->old, &input->new, ignored->items, ignored->count,
                             input->first.stop_request);
    input->diff_rows = diff_rows_of(&input->diff);
    input->compared = true;
}

static void read_some(ViewInput *input)
{
    RunStatus status = run_step(input->reading, &input->failure);
    input->store->start_time = run_start_time(input->run);
    input->idle = status == RUN_IDLE;
    input->failed |= status == RUN_FAILED;
    if (status == RUN_DONE || status == RUN_FAILED)
        input->reading =
            input->reading == input->run && !input->failed ? input->against_run : nullptr;
}

void view_input_read(ViewInput *input, Nanos deadline)
{
    while (input->reading) {
        read_some(input);
        if (!input->reading && input->against_run && !input->failed)
            compare(input);
        if (input->idle || clock_steady() >= deadline)
            break;
    }
}

void view_input_stop(ViewInput *input)
{
    input->sinks[1] = (Sink){}; /* only the report will be read again */
    if (input->reading == input->run)
        run_stop(input->run);
    while (input->reading == input->run)
        read_some(input);
}
