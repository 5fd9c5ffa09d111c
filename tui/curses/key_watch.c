#include "tui/curses/key_watch.h"

#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "analyzer/os/files.h"
#include "analyzer/os/threads.h"
#include "analyzer/words/units.h"
#include "tui/print/console.h"

enum {
    POLL_MILLISECONDS = 10,
};

/* Longer than it takes to brake a step of reading. */
static constexpr Nanos PATIENCE = 45 * MILLISECOND;

/* These open a prompt. */
#define KEYS_THAT_ASK "/fwW"

static struct {
    pthread_t thread;
    int terminal, pipe;
    void (*restore)();
    atomic_bool typing, may_quit, may_interrupt;
    _Atomic Nanos quit_time; /* 0 while no `q` waits */
} watch;

/* False once the terminal is gone. */
static bool pass_keys_on()
{
    char keys[256];
    ssize_t count = read(watch.terminal, keys, sizeof keys);
    for (ssize_t i = 0; i < count; i++) {
        if (keys[i] && strchr(KEYS_THAT_ASK, keys[i]))
            watch.typing = true;
        else if (keys[i] == 'q' && !watch.typing && !watch.quit_time)
            watch.quit_time = clock_steady();
    }
    return count > 0 && write_fully(watch.pipe, bytes_of(keys, (size_t)count));
}

[[noreturn]] static void leave(Exit code)
{
    watch.restore();
    _exit((int)code);
}

/* A signal is owed a report, so it is given up only for work, and not for a busy machine. */
static void leave_if_overdue(clock_t *signal_time)
{
    Nanos quit_time = watch.quit_time;
    if (quit_time && watch.may_quit && clock_steady() - quit_time > PATIENCE)
        leave(EXIT_FINE);
    if (!console_interrupted())
        *signal_time = clock();
    else if (watch.may_interrupt && (clock() - *signal_time) * (SECOND / CLOCKS_PER_SEC) > PATIENCE)
        leave(EXIT_INCOMPLETE);
}

static void *run(void *unused)
{
    struct pollfd watched[] = {{watch.terminal, POLLIN}, {watch.pipe, 0}};
    clock_t signal_time = clock();
    while (poll(watched, COUNT_OF(watched), POLL_MILLISECONDS) >= 0 && !watched[1].revents) {
        if (watched[0].revents && !pass_keys_on())
            break;
        leave_if_overdue(&signal_time);
    }
    close(watch.pipe);
    return unused;
}

int key_watch_start(int terminal, void (*restore)(void))
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    watch.terminal = terminal;
    watch.pipe = ends[1];
    watch.restore = restore;
    if (thread_start(&watch.thread, run, nullptr))
        return ends[0];
    close(ends[0]);
    close(ends[1]);
    return -1;
}

void key_watch_stop()
{
    pthread_join(watch.thread, nullptr);
}

void key_watch_report(KeyWatchState state)
{
    watch.typing = state.typing;
    watch.may_quit = state.may_quit;
    watch.may_interrupt = state.may_interrupt;
    watch.quit_time = 0;
}

bool key_watch_saw_quit()
{
    return watch.quit_time != 0;
}
