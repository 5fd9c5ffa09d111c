/* spritecap repack: what each init could weigh, and the file that proves it. */
#include "analyzer/gates/init_input.h"
#include "analyzer/os/files.h"
#include "analyzer/words/units.h"
#include "tui/commands/commands.h"
#include "tui/print/long_work.h"
#include "tui/print/repack_report.h"

typedef struct {
    Inits inits;
    Play play;
    LongWork work;
    RepackOptions repack;
    Run *run;
    RepackResults results;
} Repacking;

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    Repacking *repacking = context;
    if (packet->init || packet->from != FROM_SERVER || !connection->protocol->repacks_as)
        return;
    /* While a live input is read, a signal is meant for it. */
    repacking->work.signal_spent = run_is_live(repacking->run);
    for (size_t i = 0; i < count; i++)
        if (message_defines_sprite(&messages[i]))
            play_add(&repacking->play, &messages[i]);
}

static void fall_short(RepackResults *results, const char *name, const char *why)
{
    say("%s: %s", name, why);
    results->complete = false;
}

static bool measure_endpoint(Repacking *repacking, const Endpoint *endpoint, const Options *options,
                             Error *error)
{
    RepackResults *results = &repacking->results;
    Buffer scratch = {};
    const char *name = endpoint_name(endpoint, &scratch);
    bool fine = true;
    if (endpoint->connection) {
        PUSH(results->inits, (RepackedInit){});
        RepackedInit *init = &LAST(results->inits);
        fine = repack_init(endpoint, &repacking->repack, init, error);
        if (init->repack.unexamined)
            fall_short(
                results, name,
                phrase("%zu sprites are past the limit on pixels to examine, and stay as they are",
                       init->repack.unexamined)
                    .text);
        if (init->old.errors && !options->output)
            say("%s: the init is malformed, and what cannot be read counts at its old size: %s",
                name, init->old.first_error);
        if (protocol_repacks_as_another(endpoint->protocol))
            say("%s: the init is %s, and its repacked form needs a Sprite v1 client", name,
                endpoint->protocol->name);
    } else {
        fall_short(results, name, "no complete init was captured, so it is left out");
    }
    buffer_free(&scratch);
    return fine;
}

static bool measure_play(Repacking *repacking, Error *error)
{
    RepackResults *results = &repacking->results;
    results->play = &repacking->play;
    if (!play_settle(&repacking->play))
        return fail(error, "interrupted");
    if (run_outcome(repacking->run)->missing)
        fall_short(results, "play", "some of it was not captured");
    if (repacking->play.unexamined)
        fall_short(results, "play", "some sprites are past the limit on pixels to examine");
    return true;
}

static bool measure(Repacking *repacking, const Options *options, Error *error)
{
    if (console_interrupted() && !repacking->work.signal_spent)
        return fail(error, "interrupted");
    RepackResults *results = &repacking->results;
    FOR_EACH (endpoint, repacking->inits.endpoints)
        if (endpoint->protocol->repacks_as &&
            !measure_endpoint(repacking, endpoint, options, error))
            return false;
    const Outcome *outcome = run_outcome(repacking->run);
    if (results->inits.count == 0 && results->complete) {
        if (outcome->saw_game && !outcome->missing)
            return fail(error, "nothing to repack: the input has no init from a Sprite v1 server");
        fall_short(results, run_name(repacking->run),
                   outcome->saw_game ? "no Sprite v1 init was captured"
                                     : why_no_game(&options->input, outcome));
    } else if (may_lack_inits(&repacking->inits, outcome)) {
        fall_short(results, run_name(repacking->run),
                   "it was not all read, and may hold other inits; 'spritecap validate' says why");
    }
    return !options->all || measure_play(repacking, error);
}

static bool write_output(const RepackResults *results, const Options *options, Error *error)
{
    const char *path = options->output;
    if (results->inits.count == 0) {
        say("%s was not written", path);
        return true;
    }
    Buffer file = {};
    bool written = guard_allows(options->input.guard, path, error) &&
                   rewrite_inits(results->inits.items, results->inits.count, &file, error) &&
                   file_write(path, buffer_bytes(&file), error);
    if (written)
        say("wrote %s (%s), after decoding it and comparing every pixel", path,
            format_size(file.size).text);
    buffer_free(&file);
    return written;
}

static Exit conclude(Repacking *repacking, const Options *options)
{
    const RepackResults *results = &repacking->results;
    repacking->work = long_work_after(repacking->run, "Repacking");
    Error error;
    bool done = measure(repacking, options, &error);
    progress_clear();
    if (!done || (options->output && !write_output(results, options, &error)))
        return refuse(&error);
    bool file_is_output = options->output && strcmp(options->output, "-") == 0;
    if (!file_is_output && options->format == FORMAT_JSON)
        repack_add_json(console_out(), results);
    else if (!file_is_output)
        repack_add_tables(console_out(), results, options);
    return results->complete ? EXIT_FINE : EXIT_INCOMPLETE;
}

Exit command_repack(const Options *options)
{
    Error error;
    if (options->output && !guard_allows(options->input.guard, options->output, &error))
        return refuse(&error);
    Repacking repacking = {.work.what = "Repacking play", .results.complete = true};
    repacking.repack = (RepackOptions){
        .best = options->best, .progress = long_work_progress, .context = &repacking.work};
    inits_init(&repacking.inits);
    play_init(&repacking.play, &repacking.repack);
    Sink sinks[] = {inits_sink(&repacking.inits),
                    {.context = &repacking,
                     .messages = options->all ? on_messages : nullptr,
                     .takes_runs = true}};
    InputOptions input = options->input;
    input.stop_after_init = true;
    input.writes_files |= options->output != nullptr;
    Exit exit = EXIT_UNUSABLE;
    if (read_whole_input(&input, sink_chain(sinks, COUNT_OF(sinks)), &repacking.run,
                         EXIT_UNUSABLE)) {
        say_if_no_play(&input);
        exit = conclude(&repacking, options);
    }
    FOR_EACH (init, repacking.results.inits)
        repacked_init_free(init);
    free(repacking.results.inits.items);
    play_free(&repacking.play);
    inits_free(&repacking.inits);
    run_free(repacking.run);
    return exit;
}
