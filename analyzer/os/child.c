#include "analyzer/os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void forgo_core_files()
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) == 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, limit.rlim_max});
}

pid_t child_start(char *const *arguments, const int streams[3], Error *error)
{
    forgo_core_files();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, exit codes would be thrown away */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (streams[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
        else
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    }
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                              POSIX_SPAWN_SETSIGDEF);
    pid_t pid = 0;
    int failure = posix_spawnp(&pid, arguments[0], &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? fail(error, "cannot run %s: %s", arguments[0], strerror(failure)) : pid;
}

bool child_has_ended(pid_t pid, siginfo_t *end)
{
    *end = (siginfo_t){};
    waitid(P_PID, (id_t)pid, end, WEXITED | WNOHANG | WNOWAIT);
    return end->si_pid != 0;
}

void child_release(pid_t pid)
{
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL); /* it may have left the group */
    while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR)
        continue;
}
