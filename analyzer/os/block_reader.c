#include "analyzer/os/block_reader.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/os/threads.h"
#include "dissect/base/limits.h"
#include "dissect/base/memory.h"

enum {
    BLOCK_BYTES = 256 * KIB,
    BLOCKS = 8,
    WORTH_A_THREAD = 8 * MIB,
    /* On AMD processors the kernel copies several times slower to just past a page boundary, which
     * is where malloc() puts a block this large. */
    PAGE_BYTES = 4096,
};

typedef struct {
    ssize_t size;
    int cause;
} Result;

struct BlockReader {
    int fd;
    uint8_t *blocks;
    bool threaded;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    /* Under the lock. The last block taken is still in use. */
    Result results[BLOCKS];
    size_t filled, taken;
    bool stopping;
};

static Result read_into(const BlockReader *reader, size_t index)
{
    ssize_t size = read(reader->fd, reader->blocks + index * BLOCK_BYTES, BLOCK_BYTES);
    return (Result){size, errno};
}

static void *read_ahead(void *context)
{
    BlockReader *reader = context;
    for (bool more = true; more;) {
        Result result = read_into(reader, reader->filled % BLOCKS);
        pthread_mutex_lock(&reader->lock);
        reader->results[reader->filled++ % BLOCKS] = result;
        pthread_cond_signal(&reader->changed);
        while (reader->filled - reader->taken >= BLOCKS - 1 && !reader->stopping)
            pthread_cond_wait(&reader->changed, &reader->lock);
        more = result.size > 0 && !reader->stopping;
        pthread_mutex_unlock(&reader->lock);
    }
    return NULL;
}

BlockReader *block_reader_new(int fd)
{
    struct stat found;
    bool large =
        fstat(fd, &found) == 0 && S_ISREG(found.st_mode) && found.st_size >= WORTH_A_THREAD;
    BlockReader *reader = NEW(BlockReader);
    *reader = (BlockReader){.fd = fd,
                            .blocks = memory_checked(aligned_alloc(
                                PAGE_BYTES, (large ? BLOCKS : 1) * (size_t)BLOCK_BYTES)),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER};
    reader->threaded = large && thread_start(&reader->thread, read_ahead, reader);
    return reader;
}

void block_reader_free(BlockReader *reader)
{
    if (!reader)
        return;
    if (reader->threaded) {
        pthread_mutex_lock(&reader->lock);
        reader->stopping = true;
        pthread_cond_signal(&reader->changed);
        pthread_mutex_unlock(&reader->lock);
        pthread_join(reader->thread, NULL);
    }
    free(reader->blocks);
    free(reader);
}

static Result take(BlockReader *reader, size_t *index)
{
    pthread_mutex_lock(&reader->lock);
    while (reader->taken == reader->filled)
        pthread_cond_wait(&reader->changed, &reader->lock);
    Result result = reader->results[ *index = reader->taken % BLOCKS];
    reader->taken += result.size > 0; /* the end, or an error, stays the answer */
    /* Waking a thread is dear, so it is woken for several blocks at once. */
    if (reader->filled - reader->taken <= BLOCKS / 2)
        pthread_cond_signal(&reader->changed);
    pthread_mutex_unlock(&reader->lock);
    return result;
}

bool block_reader_next(BlockReader *reader, Bytes *block)
{
    size_t index = 0;
    Result result = reader->threaded ? take(reader, &index) : read_into(reader, 0);
    *block = bytes_of(reader->blocks + index * BLOCK_BYTES, (size_t)GREATER(result.size, 0));
    errno = result.cause;
    return result.size >= 0;
}
