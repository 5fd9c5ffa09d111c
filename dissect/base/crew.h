/* Independent tasks that other threads may take a share of. The dissector starts none itself. */
#pragma once

#include "dissect/base/bytes.h"

enum {
    MOST_WORKERS = 4,
};

typedef struct {
    /* No two run at once with one `worker`, which is below MOST_WORKERS. */
    void (*run)(void *context, size_t index, size_t worker);
    void *context;
    uint32_t count;
    uint64_t weight; /* of them all, in bytes to inflate */
} CrewTasks;

/* Zeroed, it is the calling thread alone. */
typedef struct {
    void (*share)(void *state, const CrewTasks *tasks);
    void *state;
} Crew;

/* Returns once all are done. */
static inline void crew_run(const Crew *crew, const CrewTasks *tasks)
{
    if (crew->share) {
        crew->share(crew->state, tasks);
        return;
    }
    for (size_t i = 0; i < tasks->count; i++)
        tasks->run(tasks->context, i, 0);
}
