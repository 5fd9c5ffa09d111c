#include "analyzer/mutate/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/os/files.h"
#include "analyzer/words/units.h"

enum {
    POLL_MILLISECONDS = 20,
    SHELL_SIGNAL_BASE = 128,
};

typedef struct {
    volatile pid_t pid; /* also its process group; 0 while idle */
    Buffer path;
    Response *response;
    Nanos deadline;
} Job;

typedef struct {
    const TrialOptions *options;
    Buffer folder;
    Job jobs[MOST_JOBS];
    size_t busy;
} Trial;

static Trial *volatile running;

void trial_abandon(void)
{
    Trial *trial = running;
    if (!trial)
        return;
    for (Job *job = trial->jobs; job < trial->jobs + trial->options->jobs; job++) {
        if (job->pid)
            kill(-job->pid, SIGKILL);
        unlink((const char *)job->path.data);
    }
    rmdir((const char *)trial->folder.data);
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

/* Returns 0 or an error number. */
static int spawn(pid_t *pid, char *const *arguments, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    if (output >= 0)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    else
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    int failure = posix_spawnp(pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static bool start(Trial *trial, const Mutant *mutant, Response *response, Error *error)
{
    Job *job = trial->jobs;
    while (job->pid)
        job++;
    const char *path = buffer_text(&job->path);
    if (!write_input(path, buffer_bytes(&mutant->bytes), error))
        return false;
    Words arguments = words_with_path(trial->options->command, path);
    pid_t pid = 0;
    int failure = spawn(&pid, arguments.items, trial->options->output);
    if (failure) {
        fail(error, "cannot run %s: %s", arguments.items[0], strerror(failure));
    } else {
        job->pid = pid;
        job->response = response;
        job->deadline = clock_steady() + trial->options->timeout;
        trial->busy++;
    }
    words_free(&arguments);
    return !failure;
}

static Response response_of(const siginfo_t *end)
{
    if (end->si_code != CLD_EXITED)
        return (Response){ENDING_CRASHED, end->si_status};
    /* A wrapper script reports its program's crash in this way. */
    int signal = end->si_status - SHELL_SIGNAL_BASE;
    if (signal == SIGSEGV || signal == SIGABRT || signal == SIGBUS || signal == SIGILL ||
        signal == SIGFPE || signal == SIGKILL)
        return (Response){ENDING_CRASHED, signal};
    return (Response){end->si_status ? ENDING_REJECTED : ENDING_ACCEPTED, end->si_status};
}

/* The group is killed before its leader is reaped, while its id can be no one else's. */
static void release(Trial *trial, Job *job)
{
    pid_t pid = job->pid;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); /* it may have left the group */
    job->pid = 0;
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    trial->busy--;
}

static void collect(Trial *trial, const sigset_t *child_signal)
{
    sigtimedwait(child_signal, NULL, &(struct timespec){0, POLL_MILLISECONDS * MILLISECOND});
    Nanos now = clock_steady();
    for (Job *job = trial->jobs; job < trial->jobs + trial->options->jobs; job++) {
        if (!job->pid)
            continue;
        siginfo_t end = {0};
        waitid(P_PID, (id_t)job->pid, &end, WEXITED | WNOHANG | WNOWAIT);
        if (!end.si_pid && now < job->deadline)
            continue;
        *job->response = end.si_pid ? response_of(&end) : (Response){ENDING_HUNG, 0};
        release(trial, job);
    }
}

static bool run_all(Trial *trial, const Mutant *mutants, size_t count, Response *responses,
                    Error *error)
{
    const TrialOptions *options = trial->options;
    sigset_t child_signal, before;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, exit codes would be thrown away */
    pthread_sigmask(SIG_BLOCK, &child_signal, &before);
    bool fine = true;
    for (size_t next = 0; fine && (next < count || trial->busy);) {
        if (!options->progress(options->context, (double)(next - trial->busy) / (double)count)) {
            fine = fail(error, "interrupted");
        } else if (next < count && trial->busy < options->jobs) {
            fine = start(trial, &mutants[next], &responses[next], error);
            next++;
        } else {
            collect(trial, &child_signal);
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return fine;
}

/* Crashes are expected here, and each would leave a core file. */
static void forgo_core_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, limit.rlim_max});
}

bool trial_run(const TrialOptions *options, const Mutant *mutants, size_t count,
               Response *responses, Error *error)
{
    Trial trial = {.options = options};
    if (!private_folder_make(&trial.folder, error))
        return false;
    for (size_t i = 0; i < options->jobs; i++) {
        buffer_printf(&trial.jobs[i].path, "%s/input-%zu.%s", buffer_text(&trial.folder), i,
                      options->extension);
        buffer_text(&trial.jobs[i].path);
    }
    forgo_core_files();
    running = &trial;
    bool fine = run_all(&trial, mutants, count, responses, error);
    for (size_t i = 0; i < options->jobs; i++)
        if (trial.jobs[i].pid)
            release(&trial, &trial.jobs[i]);
    trial_abandon();
    running = NULL;
    for (size_t i = 0; i < options->jobs; i++)
        buffer_free(&trial.jobs[i].path);
    buffer_free(&trial.folder);
    return fine;
}

bool private_folder_make(Buffer *path, Error *error)
{
    buffer_printf(path, "%s/spritecap-fuzz-XXXXXX", scratch_folder());
    buffer_text(path);
    if (mkdtemp((char *)path->data))
        return true;
    fail(error, "cannot make a folder in %s: %s", scratch_folder(), strerror(errno));
    buffer_free(path);
    return false;
}

Phrase response_words(Response response)
{
    if (response.ending == ENDING_HUNG)
        return phrase("no answer in time");
    if (response.ending == ENDING_CRASHED)
        return phrase("signal %d (%s)", response.code, strsignal(response.code));
    return phrase("exit code %d", response.code);
}
