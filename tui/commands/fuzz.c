/* spritecap fuzz: labelled mutants, written to a folder or tried on a decoder. */
#include <unistd.h>

#include "analyzer/mutate/mutant_pixels.h"
#include "analyzer/mutate/server_trial.h"
#include "analyzer/os/files.h"
#include "analyzer/os/threads.h"
#include "tui/commands/commands.h"
#include "tui/print/fuzz_report.h"
#include "tui/print/long_work.h"

enum {
    USUAL_COUNT = 500,
    USUAL_TIMEOUT_SECONDS = 5,
};

static bool check_usage(const Options *options, Words *command, Error *error)
{
    if (!options->out_folder && !options->exec && !options->server)
        return fail(error, "fuzz needs --out DIR to write mutants, --exec 'CMD {}' to try a "
                           "decoder on them, or --server URL");
    if (options->exec && options->server)
        return fail(error, "give either --exec or --server");
    if (!options->exec && (options->pixels || options->persistent ||
                           memchr(options->allowed, true, sizeof options->allowed)))
        return fail(error, "--pixels, --persistent and --allow go with --exec");
    if (options->remote && !options->server)
        return fail(error, "--remote goes with --server");
    if (options->exec && options->persistent && strstr(options->exec, "{}"))
        return fail(
            error, "a persistent decoder reads its paths from standard input, so leave out the {}");
    if (options->count > MOST_MUTANTS)
        return fail(error, "--count can be at most %d; for more, run again with another --seed",
                    MOST_MUTANTS);
    if (options->jobs > MOST_JOBS)
        return fail(error, "--jobs can be at most %d", MOST_JOBS);
    if (options->exec && !words_split(options->exec, command, error))
        return fail(error, "--exec: %s", error->text);
    return !options->exec || command->count || fail(error, "--exec: the command is empty");
}

/* Sets `path` to that of a file in the folder, and fails if that is an input. */
static bool claim_path(const Options *options, Fuzzing *fuzzing, const char *name, Buffer *path,
                       Error *error)
{
    buffer_printf(path, "%s/%s", buffer_text(&fuzzing->folder), name);
    return guard_allows(options->input.guard, buffer_text(path), error);
}

static bool save(const Options *options, Fuzzing *fuzzing, const char *name, Bytes content,
                 Error *error)
{
    Buffer path = {};
    bool saved = claim_path(options, fuzzing, name, &path, error) &&
                 file_write(buffer_text(&path), content, error);
    buffer_free(&path);
    return saved;
}

static bool save_mutant(const Options *options, Fuzzing *fuzzing, size_t index, Error *error)
{
    const Batch *batch = &fuzzing->batch;
    return save(options, fuzzing, fuzz_file_name(batch, index).text,
                buffer_bytes(&batch->mutants.items[index].bytes), error);
}

static void warn_of_leftovers(Fuzzing *fuzzing)
{
    Buffer next = {};
    buffer_printf(&next, "%s/%s", buffer_text(&fuzzing->folder),
                  fuzz_file_name(&fuzzing->batch, fuzzing->batch.mutants.count).text);
    if (access(buffer_text(&next), F_OK) == 0)
        say("files from %s on are an earlier run's, and are not in the manifest",
            buffer_text(&next));
    buffer_free(&next);
}

static bool save_all(const Options *options, Fuzzing *fuzzing, Error *error)
{
    buffer_add_text(&fuzzing->folder, options->out_folder);
    bool saved = folder_make(options->out_folder, error);
    Buffer manifest = {};
    size_t count = fuzzing->batch.mutants.count;
    for (size_t i = 0; saved && i < count; i++) {
        progress_show("Writing mutants", (double)i / (double)count);
        saved = save_mutant(options, fuzzing, i, error);
        fuzz_add_manifest_line(&manifest, &fuzzing->batch, i);
    }
    saved = saved && save(options, fuzzing, "manifest.jsonl", buffer_bytes(&manifest), error);
    if (saved)
        warn_of_leftovers(fuzzing);
    buffer_free(&manifest);
    return saved;
}

static bool have_folder(Fuzzing *fuzzing, Error *error)
{
    return fuzzing->folder.size || private_folder_make(&fuzzing->folder, error);
}

static bool refuse_decoder(const Options *options, Fuzzing *fuzzing, const TrialResult *result,
                           Error *error)
{
    for (Bytes rest = buffer_bytes(&result->printed); rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        say("decoder: %.*s", PRINT_BYTES(line));
    }
    const Batch *batch = &fuzzing->batch;
    Phrase name = phrase("unchanged.%s", batch->extension),
           gave = response_words(result->to_unchanged);
    return have_folder(fuzzing, error) &&
           save(options, fuzzing, name.text, buffer_bytes(&batch->unchanged.bytes), error) &&
           fail(error, "the decoder must accept the unchanged %s with %s, but gave %s for %s/%s",
                batch->target, options->persistent ? "the line 'ok'" : "exit code 0",
                gave.text[0] ? gave.text : "'reject'", buffer_text(&fuzzing->folder), name.text);
}

static bool save_picture(const Options *options, Fuzzing *fuzzing, const Disagreement *group,
                         Error *error)
{
    Phrase name = fuzz_picture_name(&fuzzing->batch, group);
    if (!name.text[0])
        return true;
    Image image =
        mutant_picture(&fuzzing->batch.mutants.items[group->smallest], group->response.wrong_at);
    Buffer path = {};
    bool saved = claim_path(options, fuzzing, name.text, &path, error) &&
                 image_write_png(&image, buffer_text(&path), error);
    buffer_free(&path);
    image_free(&image);
    return saved;
}

static bool save_reproducers(const Options *options, Fuzzing *fuzzing, Error *error)
{
    FOR_EACH (group, fuzzing->disagreements)
        if (!have_folder(fuzzing, error) ||
            !save_mutant(options, fuzzing, group->smallest, error) ||
            !save_picture(options, fuzzing, group, error))
            return false;
    return true;
}

static bool try_decoder(const Options *options, const TrialOptions *trial, Fuzzing *fuzzing,
                        Error *error)
{
    if (options->pixels && !fuzzing->batch.has_pixels)
        return fail(error, "--pixels is for a server's Sprite v1 packets, and these mutants are %s",
                    fuzzing->batch.target);
    console_on_forced_exit(trial_abandon);
    TrialResult result;
    bool tried = trial_run(trial, &fuzzing->batch, &result, error) &&
                 (result.to_unchanged.answer == ANSWER_ACCEPTED ||
                  refuse_decoder(options, fuzzing, &result, error));
    if (tried)
        fuzzing->disagreements =
            disagreements_find(&fuzzing->batch, result.responses, options->allowed);
    trial_result_free(&result);
    return tried;
}

static bool try_server(const Options *options, const TrialOptions *trial, Fuzzing *fuzzing,
                       Error *error)
{
    InputOptions server = {&options->server, 1, .headers = options->input.headers,
                           .ca_path = options->input.ca_path, .only_loopback = !options->remote};
    Response last;
    if (!server_trial_run(&server, trial, &fuzzing->batch, &last, &fuzzing->sent, error))
        return false;
    if (last.answer != ANSWER_ACCEPTED)
        PUSH(fuzzing->disagreements, disagreement_of(&fuzzing->batch, fuzzing->sent - 1, last));
    return true;
}

static bool try_mutants(const Options *options, const Words *command, LongWork *work,
                        Fuzzing *fuzzing, Error *error)
{
    if (!options->exec && !options->server)
        return true;
    work->what = options->server ? "Trying the server" : "Trying the decoder";
    TrialOptions trial = {
        .command = command,
        .jobs = options->jobs ? options->jobs : LESSER(core_count(), MOST_JOBS),
        .timeout = options->timeout ? options->timeout : USUAL_TIMEOUT_SECONDS * SECOND,
        .compares_pixels = options->pixels,
        .is_persistent = options->persistent,
        .progress = long_work_progress,
        .context = work,
    };
    fuzzing->tried = options->server ? TRIED_SERVER : TRIED_DECODER;
    fuzzing->compared_pixels = options->pixels;
    return (options->server ? try_server : try_decoder)(options, &trial, fuzzing, error) &&
           save_reproducers(options, fuzzing, error);
}

static Exit fuzz_seed(const Options *options, const Words *command, const Seed *seed, LongWork work)
{
    BatchOptions wanted = {
        .from_client = options->from_client || options->server,
        .makes_up_client = options->server != nullptr,
        .random_seed = options->seed,
        .count = options->count ? options->count : USUAL_COUNT,
        .progress = long_work_progress,
        .context = &work,
    };
    Fuzzing fuzzing = {.seed = options->seed};
    Error error;
    bool made = batch_make(seed, &wanted, &fuzzing.batch, &error);
    console_exit_on_signal(EXIT_FINE); /* from here on there are files and decoders to see to */
    bool done = made && (!options->out_folder || save_all(options, &fuzzing, &error)) &&
                try_mutants(options, command, &work, &fuzzing, &error);
    progress_clear();
    if (done && fuzzing.batch.mutants.count < wanted.count)
        say("this input gave only %zu distinct mutants", fuzzing.batch.mutants.count);
    if (done)
        (options->format == FORMAT_JSON ? fuzz_add_json : fuzz_add_text)(console_out(), &fuzzing);
    Exit exit = EXIT_FINE;
    if (!done)
        exit = refuse(&error);
    else if (fuzzing.disagreements.count)
        exit = EXIT_FAULT;
    batch_free(&fuzzing.batch);
    buffer_free(&fuzzing.folder);
    free(fuzzing.disagreements.items);
    return exit;
}

Exit command_fuzz(const Options *options)
{
    Words command = {};
    Seed seed;
    seed_init(&seed);
    InputOptions input = options->input;
    input.stop_after_init = !options->from_client;
    input.writes_files = true;
    Run *run = nullptr;
    Error error;
    Exit exit = EXIT_UNUSABLE;
    if (!check_usage(options, &command, &error))
        exit = refuse(&error);
    else if (read_whole_input(&input, seed_sink(&seed), &run, EXIT_UNUSABLE))
        exit = fuzz_seed(options, &command, &seed, long_work_after(run, "Making mutants"));
    run_free(run);
    seed_free(&seed);
    words_free(&command);
    return exit;
}
