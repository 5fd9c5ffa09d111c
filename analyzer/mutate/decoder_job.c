#include "analyzer/mutate/decoder_job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "analyzer/os/child.h"
#include "analyzer/os/files.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"

enum {
    READ_BYTES = 64 * KIB,
    MOST_PRINTED_BYTES = MIB, /* far more than any mutant's CRCs take */
    MOST_COMPLAINT_BYTES = 2000,
};

DecoderJob decoder_job_new(const TrialOptions *options, const char *path)
{
    DecoderJob job = {options, .input = -1, .output = -1, .errors = -1};
    buffer_add_text(&job.path, path);
    buffer_text(&job.path);
    return job;
}

static void close_stream(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void release(DecoderJob *job)
{
    pid_t pid = job->pid;
    job->pid = 0;
    if (pid)
        child_release(pid);
    close_stream(&job->input);
    close_stream(&job->output);
    close_stream(&job->errors);
}

static bool write_input(const char *path, Bytes bytes, Error *error)
{
    unlink(path);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool written = fd >= 0 && write_fully(fd, bytes);
    if (!written)
        fail(error, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return written;
}

/* Returns the decoder's end, or -1. Ours never blocks. */
static int open_stream(int *ours, bool is_input)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    *ours = ends[is_input];
    fcntl(*ours, F_SETFL, O_NONBLOCK);
    return ends[!is_input];
}

static bool start(DecoderJob *job, Error *error)
{
    const TrialOptions *options = job->options;
    int streams[] = {options->is_persistent ? open_stream(&job->input, true) : -1,
                     open_stream(&job->output, false), open_stream(&job->errors, false)};
    Words arguments = words_with_path(options->command, buffer_text(&job->path));
    if (options->is_persistent) { /* it is given no path here */
        free(arguments.items[options->command->count]);
        arguments.items[options->command->count] = nullptr;
    }
    if (streams[STDERR_FILENO] < 0)
        fail(error, "cannot make a pipe: %s; try fewer --jobs", strerror(errno));
    else
        job->pid = child_start(arguments.items, streams, error);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        close_stream(&streams[i]);
    words_free(&arguments);
    job->printed.size = 0;
    return job->pid != 0;
}

bool decoder_job_give(DecoderJob *job, const Mutant *mutant, Nanos patience, Error *error)
{
    if (!write_input(buffer_text(&job->path), buffer_bytes(&mutant->bytes), error) ||
        (!job->pid && !start(job, error)))
        return false;
    if (job->input >= 0) /* if this fails, the decoder's end or silence will say why */
        dprintf(job->input, "%s\n", buffer_text(&job->path));
    job->complaints.size = 0;
    job->mutant = mutant;
    job->deadline = clock_steady() + patience;
    return true;
}

/* Takes no more at a time than is kept, so that a flood cannot hold up the deadline. */
static void drain(int *fd, Buffer *kept, size_t most)
{
    for (size_t taken = 0; *fd >= 0 && taken < most;) {
        ssize_t count = read(*fd, buffer_room(kept, READ_BYTES), READ_BYTES);
        if (count == 0)
            close_stream(fd);
        if (count <= 0)
            return;
        taken += (size_t)count;
        kept->size = LESSER(kept->size + (size_t)count, most);
    }
}

/* Passes over lines that are no answer, such as a decoder's log. */
static bool take_answer(DecoderJob *job, Response *response)
{
    bool answered = false;
    Bytes rest = buffer_bytes(&job->printed);
    while (!answered && rest.size && memchr(rest.data, '\n', rest.size)) {
        Bytes line = text_trim(bytes_split(&rest, '\n')), after = line,
              word = bytes_split(&after, ' ');
        answered = bytes_is(word, "ok") || bytes_is(word, "reject");
        *response = (Response){bytes_is(word, "ok") ? ANSWER_ACCEPTED : ANSWER_REJECTED};
        if (job->options->compares_pixels)
            response_compare_pixels(response, job->mutant, after);
        if (job->complaints.size < MOST_COMPLAINT_BYTES)
            buffer_printf(&job->complaints, "%.*s\n",
                          PRINT_BYTES(bytes_head(line, MOST_COMPLAINT_BYTES)));
    }
    buffer_drop_front(&job->printed, job->printed.size - rest.size);
    return answered;
}

static Response response_at_end(DecoderJob *job, const siginfo_t *end)
{
    Response response = response_of_end(end);
    if (job->options->is_persistent)
        response.answer = ANSWER_CRASHED;
    else if (job->options->compares_pixels)
        response_compare_pixels(&response, job->mutant, buffer_bytes(&job->printed));
    buffer_add(&job->complaints, bytes_head(buffer_bytes(&job->printed), MOST_COMPLAINT_BYTES));
    return response;
}

bool decoder_job_collect(DecoderJob *job, Response *response)
{
    siginfo_t end;
    bool has_ended = child_has_ended(job->pid, &end);
    drain(&job->output, &job->printed, MOST_PRINTED_BYTES);
    drain(&job->errors, &job->complaints, MOST_COMPLAINT_BYTES);
    bool answered = job->options->is_persistent && take_answer(job, response);
    if (!answered && !has_ended && clock_steady() < job->deadline)
        return false;
    if (!answered)
        *response = has_ended ? response_at_end(job, &end) : (Response){ANSWER_HUNG};
    if (!answered || has_ended)
        release(job);
    job->mutant = nullptr;
    return true;
}

void decoder_job_dismiss(DecoderJob *job, Nanos deadline)
{
    close_stream(&job->input);
    for (siginfo_t end; job->pid && !child_has_ended(job->pid, &end) && clock_steady() < deadline;)
        poll(nullptr, 0, 2);
}

void decoder_job_free(DecoderJob *job)
{
    release(job);
    buffer_free(&job->path);
    buffer_free(&job->printed);
    buffer_free(&job->complaints);
}
