/* spritecap fuzz: labelled mutants, written to a folder or tried on a decoder. */
#include <unistd.h>

#include "analyzer/os/files.h"
#include "analyzer/os/threads.h"
#include "tui/commands/commands.h"
#include "tui/print/fuzz_report.h"
#include "tui/print/long_work.h"

enum {
    USUAL_COUNT = 500,
    USUAL_TIMEOUT_SECONDS = 5,
    SHOWN_OUTPUT_BYTES = 2000,
};

static bool check_usage(const Options *options, Words *command, Error *error)
{
    if (!options->out_folder && !options->exec)
        return fail(
            error,
            "fuzz needs --out DIR to write mutants, or --exec 'CMD {}' to try a decoder on them");
    if (options->count > MOST_MUTANTS)
        return fail(error, "--count can be at most %d; for more, run again with another --seed",
                    MOST_MUTANTS);
    if (options->jobs > MOST_JOBS)
        return fail(error, "--jobs can be at most %d", MOST_JOBS);
    if (options->exec && !words_split(options->exec, command, error))
        return fail(error, "--exec: %s", error->text);
    return !options->exec || command->count || fail(error, "--exec: the command is empty");
}

static bool save(const Options *options, Fuzzing *fuzzing, const char *name, Bytes content,
                 Error *error)
{
    Buffer path = {0};
    buffer_printf(&path, "%s/%s", buffer_text(&fuzzing->folder), name);
    bool saved = guard_allows(options->input.guard, buffer_text(&path), error) &&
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
    Buffer next = {0};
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
    Buffer manifest = {0};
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

static void repeat_output(int fd)
{
    uint8_t start[SHOWN_OUTPUT_BYTES];
    ssize_t size = pread(fd, start, sizeof start, 0);
    for (Bytes rest = bytes_of(start, (size_t)GREATER(size, 0)); rest.size;) {
        Bytes line = bytes_split(&rest, '\n');
        say("decoder: %.*s", PRINT_BYTES(line));
    }
}

/* A decoder that refuses everything would seem right about every malformed mutant. */
static bool try_unchanged(const Options *options, Fuzzing *fuzzing, TrialOptions trial,
                          Error *error)
{
    trial.output = scratch_file_open(error);
    if (trial.output < 0)
        return false;
    const Mutant *unchanged = &fuzzing->batch.unchanged;
    Response response;
    bool accepted = trial_run(&trial, unchanged, 1, &response, error);
    if (accepted && response.ending != ENDING_ACCEPTED) {
        accepted = false;
        repeat_output(trial.output);
        Phrase name = phrase("unchanged.%s", fuzzing->batch.extension);
        if (have_folder(fuzzing, error) &&
            save(options, fuzzing, name.text, buffer_bytes(&unchanged->bytes), error))
            fail(error,
                 "the decoder must accept the unchanged %s with exit code 0, but gave %s for %s/%s",
                 fuzzing->batch.target, response_words(response).text,
                 buffer_text(&fuzzing->folder), name.text);
    }
    close(trial.output);
    return accepted;
}

static bool save_reproducers(const Options *options, Fuzzing *fuzzing, Error *error)
{
    FOR_EACH (group, fuzzing->disagreements)
        if (!have_folder(fuzzing, error) || !save_mutant(options, fuzzing, group->smallest, error))
            return false;
    return true;
}

static bool try_decoder(const Options *options, const Words *command, LongWork *work,
                        Fuzzing *fuzzing, Error *error)
{
    work->what = "Trying the decoder";
    const Batch *batch = &fuzzing->batch;

    TrialOptions trial = {
        .command = command,
        .extension = batch->extension,
        .jobs = options->jobs ? options->jobs : LESSER(core_count(), MOST_JOBS),
        .timeout = options->timeout ? options->timeout : USUAL_TIMEOUT_SECONDS * SECOND,
        .output = -1,
        .progress = long_work_progress,
        .context = work,
    };
    console_on_forced_exit(trial_abandon);
    Response *responses = memory_zeroed(batch->mutants.count + 1, sizeof *responses);
    fuzzing->tried =
        try_unchanged(options, fuzzing, trial, error) &&
        trial_run(&trial, batch->mutants.items, batch->mutants.count, responses, error);
    if (fuzzing->tried)
        fuzzing->disagreements = disagreements_find(batch, responses);
    free(responses);
    return fuzzing->tried && save_reproducers(options, fuzzing, error);
}

static Exit fuzz_seed(const Options *options, const Words *command, const Seed *seed, LongWork work)
{
    BatchOptions wanted = {
        .from_client = options->from_client,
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
                (!options->exec || try_decoder(options, command, &work, &fuzzing, &error));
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
    Words command = {0};
    Seed seed;
    seed_init(&seed);
    InputOptions input = options->input;
    input.stop_after_init = !options->from_client;
    input.writes_files = true;
    Run *run = NULL;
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
