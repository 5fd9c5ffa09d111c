#include "analyzer/mutate/trial.h"

#include <poll.h>
#include <unistd.h>

#include "analyzer/mutate/decoder_job.h"
#include "analyzer/os/files.h"
#include "analyzer/words/units.h"

/* On top of the timeout, for a persistent decoder such as a browser to start. */
static constexpr Nanos STARTING_TIME = 30 * SECOND;
static constexpr Nanos FAREWELL = SECOND;
static constexpr Nanos LONGEST_WAIT = 20 * MILLISECOND;

typedef struct {
    const TrialOptions *options;
    const Batch *batch;
    TrialResult *result;
    Buffer folder;
    DecoderJob jobs[MOST_JOBS];
    size_t given, answered;
    bool is_proven, is_refuted; /* by the unchanged mutant */
} Trial;

static Trial *volatile running;

void trial_abandon()
{
    Trial *trial = running;
    if (!trial)
        return;
    for (DecoderJob *job = trial->jobs; job < trial->jobs + trial->options->jobs; job++) {
        if (job->pid)
            kill(-job->pid, SIGKILL);
        unlink((const char *)job->path.data);
    }
    rmdir((const char *)trial->folder.data);
}

/* A persistent decoder gets the unchanged mutant whenever it starts, so that no other is charged
 * with that time. */
static bool give_work(Trial *trial, DecoderJob *job, Error *error)
{
    const TrialOptions *options = trial->options;
    if (job->mutant || trial->given == trial->batch->mutants.count ||
        (!trial->is_proven && job != trial->jobs))
        return true;
    if (options->is_persistent && !job->pid)
        return decoder_job_give(job, &trial->batch->unchanged, options->timeout + STARTING_TIME,
                                error);
    const Mutant *mutant =
        trial->is_proven ? &trial->batch->mutants.items[trial->given++] : &trial->batch->unchanged;
    return decoder_job_give(job, mutant, options->timeout, error);
}

static void collect(Trial *trial, DecoderJob *job)
{
    const Mutant *mutant = job->mutant;
    Response response;
    if (!mutant || !decoder_job_collect(job, &response))
        return;
    if (mutant != &trial->batch->unchanged) {
        trial->result->responses[mutant - trial->batch->mutants.items] = response;
        trial->answered++;
    } else if (response.answer == ANSWER_ACCEPTED) {
        trial->is_proven = true;
    } else if (!trial->is_refuted) {
        trial->is_refuted = true;
        trial->result->to_unchanged = response;
        buffer_add(&trial->result->printed, buffer_bytes(&job->complaints));
    }
}

/* Until a decoder prints or closes its output. One that has closed it is about to end. */
static void await_jobs(const Trial *trial)
{
    struct pollfd watched[2 * MOST_JOBS];
    nfds_t count = 0;
    Nanos wait = LONGEST_WAIT;
    for (const DecoderJob *job = trial->jobs; job < trial->jobs + trial->options->jobs; job++) {
        if (!job->mutant)
            continue;
        watched[count++] = (struct pollfd){job->output, POLLIN};
        watched[count++] = (struct pollfd){job->errors, POLLIN};
        if (job->output < 0)
            wait = MILLISECOND / 5;
    }
    ppoll(watched, count, &(struct timespec){0, wait}, nullptr);
}

static bool run_all(Trial *trial, Error *error)
{
    const TrialOptions *options = trial->options;
    size_t count = trial->batch->mutants.count;
    while (trial->answered < count && !trial->is_refuted) {
        if (!options->progress(options->context, (double)trial->answered / (double)count))
            return fail(error, "interrupted");
        for (size_t i = 0; i < options->jobs; i++)
            if (!give_work(trial, &trial->jobs[i], error))
                return false;
        await_jobs(trial);
        for (size_t i = 0; i < options->jobs; i++)
            collect(trial, &trial->jobs[i]);
    }
    Nanos deadline = clock_steady() + FAREWELL;
    for (size_t i = 0; i < options->jobs; i++)
        decoder_job_dismiss(&trial->jobs[i], deadline);
    return true;
}

bool trial_run(const TrialOptions *options, const Batch *batch, TrialResult *result, Error *error)
{
    *result = (TrialResult){};
    Trial trial = {options, batch, result};
    if (!private_folder_make(&trial.folder, error))
        return false;
    Buffer path = {};
    for (size_t i = 0; i < options->jobs; i++, path.size = 0) {
        buffer_printf(&path, "%s/input-%zu.%s", buffer_text(&trial.folder), i, batch->extension);
        trial.jobs[i] = decoder_job_new(options, buffer_text(&path));
    }
    result->responses = memory_zeroed(batch->mutants.count + 1, sizeof *result->responses);
    running = &trial;
    bool fine = run_all(&trial, error);
    trial_abandon();
    running = nullptr;
    for (size_t i = 0; i < options->jobs; i++)
        decoder_job_free(&trial.jobs[i]);
    private_folder_remove(buffer_text(&trial.folder));
    buffer_free(&trial.folder);
    buffer_free(&path);
    return fine;
}

void trial_result_free(TrialResult *result)
{
    buffer_free(&result->printed);
    free(result->responses);
}
