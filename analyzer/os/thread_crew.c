#include "analyzer/os/thread_crew.h"

#include <sched.h>
#include <stdatomic.h>

#include "analyzer/os/threads.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"

/* Waking a thread takes longer than a task, so one stays awake this long for the next. */
static constexpr Nanos LINGERING = MILLISECOND;

enum {
    WORTH_THREADS = MIB,
    /* Whoever shares tasks out is worker 0. That is the first helper when it is in a job, so the
     * owner, who then waits, can work under the first helper's number. */
    SHARER = 0,
    FIRST_HELPER = 1,
};

typedef struct ThreadCrew ThreadCrew;

/* A thread, and what it wakes for besides tasks. */
typedef struct {
    ThreadCrew *crew;
    size_t worker;
    bool takes_jobs, awaits_jobs;
    pthread_t thread;
} Member;

struct ThreadCrew {
    const CrewTasks *tasks; /* it stays until each that is claimed is done */
    _Atomic uint32_t unclaimed, undone;
    CrewJob jobs[MOST_QUEUED_JOBS];
    _Atomic uint64_t queued, finished, awaited;
    atomic_int sleepers;
    atomic_bool is_dismissed;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    Member helpers[MOST_WORKERS - 1];
    size_t helper_count;
    bool has_hired;
    uint64_t weight;
};

static bool has_job(const Member *member)
{
    return member->takes_jobs && member->crew->finished < member->crew->queued;
}

static bool has_news(const Member *member)
{
    ThreadCrew *crew = member->crew;
    return crew->unclaimed || crew->is_dismissed || has_job(member) ||
           (member->awaits_jobs && crew->finished >= crew->awaited);
}

static void await_news(const Member *member)
{
    ThreadCrew *crew = member->crew;
    for (Nanos began = clock_steady(); clock_steady() - began < LINGERING; sched_yield())
        if (has_news(member))
            return;
    pthread_mutex_lock(&crew->lock);
    crew->sleepers++;
    while (!has_news(member))
        pthread_cond_wait(&crew->has_news, &crew->lock);
    crew->sleepers--;
    pthread_mutex_unlock(&crew->lock);
}

static void spread_news(ThreadCrew *crew)
{
    if (!crew->sleepers)
        return;
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->has_news);
    pthread_mutex_unlock(&crew->lock);
}

static void do_tasks(ThreadCrew *crew, size_t worker)
{
    for (uint32_t left = crew->unclaimed; left > 0;) {
        if (!atomic_compare_exchange_weak(&crew->unclaimed, &left, left - 1))
            continue;
        crew->tasks->run(crew->tasks->context, crew->tasks->count - left, worker);
        crew->undone--;
        left = crew->unclaimed;
    }
}

static void do_job(ThreadCrew *crew)
{
    CrewJob job = crew->jobs[crew->finished % MOST_QUEUED_JOBS];
    job.run(job.context);
    if (++crew->finished == crew->awaited)
        spread_news(crew);
}

static void *help(void *context)
{
    const Member *helper = context;
    while (!helper->crew->is_dismissed) {
        while (has_job(helper))
            do_job(helper->crew);
        do_tasks(helper->crew, helper->worker);
        await_news(helper);
    }
    return nullptr;
}

static bool find_helper(void *state)
{
    ThreadCrew *crew = state;
    size_t wanted = crew->has_hired ? 0 : LESSER(core_count(), (size_t)MOST_WORKERS) - 1;
    crew->has_hired = true;
    for (; crew->helper_count < wanted; crew->helper_count++) {
        Member *helper = &crew->helpers[crew->helper_count];
        *helper = (Member){crew, FIRST_HELPER + crew->helper_count, crew->helper_count == 0};
        if (!thread_start(&helper->thread, help, helper))
            break;
        thread_move_away(helper->thread);
    }
    return crew->helper_count > 0;
}

static void share(void *state, const CrewTasks *tasks)
{
    ThreadCrew *crew = state;
    crew->weight += tasks->weight;
    if (!crew->has_hired && crew->weight >= WORTH_THREADS)
        find_helper(crew);
    crew->tasks = tasks;
    crew->undone = tasks->count;
    crew->unclaimed = tasks->count;
    spread_news(crew);
    do_tasks(crew, SHARER);
    while (crew->undone)
        sched_yield();
}

static size_t unfinished_jobs(void *state)
{
    ThreadCrew *crew = state;
    return (size_t)(crew->queued - crew->finished);
}

static void queue(void *state, CrewJob job)
{
    ThreadCrew *crew = state;
    assert(crew->helper_count && unfinished_jobs(crew) < MOST_QUEUED_JOBS);
    crew->jobs[crew->queued % MOST_QUEUED_JOBS] = job;
    crew->queued++;
    spread_news(crew);
}

static void wait_for_jobs(void *state, size_t most_unfinished)
{
    ThreadCrew *crew = state;
    while (unfinished_jobs(crew) > most_unfinished) {
        crew->awaited = crew->queued - most_unfinished;
        await_news(&(Member){crew, .awaits_jobs = true});
        do_tasks(crew, FIRST_HELPER);
    }
}

Crew thread_crew_new()
{
    static const CrewMethods methods = {share, find_helper, queue, unfinished_jobs, wait_for_jobs};
    ThreadCrew *crew = NEW_APART(ThreadCrew);
    pthread_mutex_init(&crew->lock, nullptr);
    pthread_cond_init(&crew->has_news, nullptr);
    return (Crew){&methods, crew};
}

void thread_crew_free(Crew crew)
{
    ThreadCrew *own = crew.state;
    own->is_dismissed = true;
    spread_news(own);
    for (size_t i = 0; i < own->helper_count; i++)
        pthread_join(own->helpers[i].thread, nullptr);
    free(own);
}
