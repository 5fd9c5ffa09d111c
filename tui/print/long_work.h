/* Progress and Ctrl-C for work that follows the reading of an input. */
#pragma once

#include "tui/print/console.h"

typedef struct {
    const char *what;
    bool signal_spent; /* it ended a live input, so it takes a second one to end the work */
} LongWork;

static inline LongWork long_work_after(const Run *run, const char *what)
{
    return (LongWork){what, run_is_live(run) && console_interrupted()};
}

/* A progress callback whose context is a LongWork. */
static inline bool long_work_progress(void *context, double fraction)
{
    const LongWork *work = context;
    progress_show(work->what, fraction);
    return work->signal_spent || !console_interrupted();
}
