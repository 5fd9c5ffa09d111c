/* The other threads that a run may use. The dissector starts none itself. */
#pragma once

#include "dissect/base/bytes.h"

enum {
    MOST_WORKERS = 4,
    MOST_QUEUED_JOBS = 64,
};

/* Independent of each other, so that any thread may take a share. */
typedef struct {
    /* No two run at once with one `worker`, which is below MOST_WORKERS. */
    void (*run)(void *context, size_t index, size_t worker);
    void *context;
    uint32_t count;
    uint64_t weight; /* of them all, in bytes to inflate */
} CrewTasks;

typedef struct {
    void (*run)(void *context);
    void *context;
} CrewJob;

typedef struct {
    /* Returns once all are done. It is for a job, or for the owner while no job is unfinished. */
    void (*share)(void *state, const CrewTasks *tasks);

    /* The rest is for the thread that owns the crew. Jobs need a helper, which does them in order.
     */
    bool (*find_helper)(void *state);
    void (*queue)(void *state, CrewJob job);
    size_t (*unfinished_jobs)(void *state);
    void (*wait)(void *state, size_t most_unfinished);
} CrewMethods;

/* Zeroed, it is the calling thread alone. */
typedef struct {
    const CrewMethods *methods;
    void *state;
} Crew;

/* Returns once all are done. */
static inline void crew_run(const Crew *crew, const CrewTasks *tasks)
{
    if (crew->methods && tasks->count > 1) {
        crew->methods->share(crew->state, tasks);
        return;
    }
    for (size_t i = 0; i < tasks->count; i++)
        tasks->run(tasks->context, i, 0);
}
