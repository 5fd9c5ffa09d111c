#include "analyzer/repack/workers.h"

#include <libdeflate.h>
#include <stdatomic.h>

#include "analyzer/os/threads.h"
#include "analyzer/words/units.h"

enum {
    MOST_THREADS = 32,
    LEVEL_COUNT = 13,
    PROGRESS_MILLISECONDS = 40,
};

struct Worker {
    struct libdeflate_compressor *compressors[LEVEL_COUNT];
};

typedef struct {
    const Tasks *tasks;
    const RepackOptions *options;
    atomic_size_t next;
    atomic_uint_fast64_t weight_done;
    atomic_bool cancelled;
} TaskPool;

void worker_deflate(Worker *worker, Buffer *out, Bytes bytes, int level)
{
    struct libdeflate_compressor **compressor = &worker->compressors[level];
    if (!*compressor)
        *compressor = memory_checked(libdeflate_alloc_compressor(level));
    size_t most = libdeflate_zlib_compress_bound(*compressor, bytes.size);
    out->size = 0;
    uint8_t *room = buffer_room(out, most);
    out->size = libdeflate_zlib_compress(*compressor, bytes.data, bytes.size, room, most);
}

static void *work(void *context)
{
    TaskPool *queue = context;
    Worker worker = {};
    for (size_t i; !queue->cancelled && (i = queue->next++) < queue->tasks->count;) {
        const Task *task = &queue->tasks->items[i];
        task->run(&worker, task->subject, queue->options);
        queue->weight_done += task->weight;
    }
    for (size_t level = 0; level < LEVEL_COUNT; level++)
        libdeflate_free_compressor(worker.compressors[level]);
    return nullptr;
}

static int heaviest_first(const void *a, const void *b)
{
    return ORDER(((const Task *)b)->weight, ((const Task *)a)->weight);
}

/* Returns how many started. */
static size_t start_threads(pthread_t threads[MOST_THREADS], TaskPool *queue)
{
    size_t wanted = LESSER(core_count(), queue->tasks->count), started = 0;
    while (started < LESSER(wanted, MOST_THREADS) && thread_start(&threads[started], work, queue))
        started++;
    return started;
}

static bool joined_soon(pthread_t thread)
{
    Nanos until = clock_wall() + PROGRESS_MILLISECONDS * MILLISECOND;
    return pthread_timedjoin_np(thread, nullptr,
                                &(struct timespec){until / SECOND, until % SECOND}) == 0;
}

static void report_progress(TaskPool *queue, double fraction)
{
    const RepackOptions *options = queue->options;
    if (options->progress && !queue->cancelled && !options->progress(options->context, fraction))
        queue->cancelled = true;
}

bool workers_run(Tasks *tasks, const RepackOptions *options, double from, double to)
{
    SORT(*tasks, heaviest_first);
    double weight = 1;
    FOR_EACH (task, *tasks)
        weight += (double)task->weight;
    TaskPool queue = {.tasks = tasks, .options = options};
    report_progress(&queue, from);
    pthread_t threads[MOST_THREADS];
    size_t started = start_threads(threads, &queue);
    if (started == 0)
        work(&queue);
    for (size_t i = 0; i < started; i++)
        while (!joined_soon(threads[i]))
            report_progress(&queue, from + (to - from) * (double)queue.weight_done / weight);
    report_progress(&queue, to);
    free(tasks->items);
    return !queue.cancelled;
}
