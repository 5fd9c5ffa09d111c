#include "analyzer/os/thread_crew.h"

#include <sched.h>
#include <stdatomic.h>

#include "analyzer/os/threads.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"

/* Waking a thread takes longer than a task, so one stays awake this long for the next. */
#define LINGERING (300 * MILLISECOND / 1000)

enum {
    WORTH_THREADS = MIB,
};

typedef struct ThreadCrew ThreadCrew;

typedef struct {
    ThreadCrew *crew;
    pthread_t thread;
} Helper;

struct ThreadCrew {
    const CrewTasks *tasks; /* it stays until each that is claimed is done */
    _Atomic uint32_t unclaimed, undone;
    atomic_int sleepers;
    atomic_bool is_dismissed;
    pthread_mutex_t lock;
    pthread_cond_t has_work;
    Helper helpers[MOST_WORKERS - 1];
    size_t helper_count;
    uint64_t weight;
};

/* Returns whether there was any to do. */
static bool do_tasks(ThreadCrew *crew, size_t worker)
{
    bool worked = false;
    for (uint32_t left = crew->unclaimed; left > 0;) {
        if (!atomic_compare_exchange_weak(&crew->unclaimed, &left, left - 1))
            continue;
        crew->tasks->run(crew->tasks->context, crew->tasks->count - left, worker);
        crew->undone--;
        worked = true;
        left = crew->unclaimed;
    }
    return worked;
}

static void sleep_until_work(ThreadCrew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->sleepers++;
    while (!crew->unclaimed && !crew->is_dismissed)
        pthread_cond_wait(&crew->has_work, &crew->lock);
    crew->sleepers--;
    pthread_mutex_unlock(&crew->lock);
}

static void *help(void *context)
{
    Helper *helper = context;
    ThreadCrew *crew = helper->crew;
    for (Nanos busy = clock_steady(); !crew->is_dismissed;) {
        if (do_tasks(crew, (size_t)(helper - crew->helpers) + 1)) {
            busy = clock_steady();
        } else if (clock_steady() - busy < LINGERING) {
            sched_yield();
        } else {
            sleep_until_work(crew);
            busy = clock_steady();
        }
    }
    return NULL;
}

static void start_helpers(ThreadCrew *crew)
{
    while (crew->helper_count + 1 < LESSER(core_count(), (size_t)MOST_WORKERS)) {
        Helper *helper = &crew->helpers[crew->helper_count];
        helper->crew = crew;
        if (!thread_start(&helper->thread, help, helper))
            return;
        crew->helper_count++;
    }
}

static void wake(ThreadCrew *crew)
{
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->has_work);
    pthread_mutex_unlock(&crew->lock);
}

static void share(void *state, const CrewTasks *tasks)
{
    ThreadCrew *crew = state;
    if (crew->weight < WORTH_THREADS && (crew->weight += tasks->weight) >= WORTH_THREADS)
        start_helpers(crew);
    crew->tasks = tasks;
    crew->undone = tasks->count;
    crew->unclaimed = tasks->count;
    if (crew->sleepers)
        wake(crew);
    do_tasks(crew, 0);
    while (crew->undone)
        sched_yield();
}

Crew thread_crew_new(void)
{
    ThreadCrew *crew = NEW(ThreadCrew);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_work, NULL);
    return (Crew){share, crew};
}

void thread_crew_free(Crew crew)
{
    ThreadCrew *own = crew.state;
    own->is_dismissed = true;
    wake(own);
    for (size_t i = 0; i < own->helper_count; i++)
        pthread_join(own->helpers[i].thread, NULL);
    free(own);
}
