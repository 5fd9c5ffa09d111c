#include "analyzer/os/threads.h"

#include <sched.h>
#include <signal.h>

bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(thread, nullptr, run, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started;
}

/* The scheduler may leave a new thread beside its busy parent for tens of milliseconds. */
void thread_move_away(pthread_t thread)
{
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)own, &others);
    pthread_setaffinity_np(thread, sizeof others, &others);
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

size_t core_count()
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}
