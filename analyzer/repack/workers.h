/* Independent tasks on every core, with progress on the calling thread. */
#pragma once

#include "analyzer/repack/repack.h"

/* One thread's compressors, which are too dear to set up for each small sprite. */
typedef struct Worker Worker;

/* Replaces the content of `out` with a zlib stream at one of libdeflate's levels. */
void worker_deflate(Worker *worker, Buffer *out, Bytes bytes, int level);

typedef struct {
    void (*run)(Worker *worker, void *subject, const RepackOptions *options);
    void *subject;
    uint64_t weight;
} Task;

typedef ARRAY(Task) Tasks;

/* Runs the tasks, heaviest first, and frees the list. Progress goes from `from` to `to`. Returns
 * false if it was cancelled. */
bool workers_run(Tasks *tasks, const RepackOptions *options, double from, double to);
