/* A ring of bytes in a nameless file. Positions count all bytes ever added, so what was read from
 * one never goes stale. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/base/buffer.h"

typedef struct {
    int fd;
    uint64_t capacity;
    uint64_t written; /* `pending` follows this position */
    Buffer pending;
} Spool;

bool spool_open(Spool *spool, uint64_t capacity, Error *error);
void spool_close(Spool *spool);

/* Overwrites what is more than the capacity back. After a failure, all else can still be read. */
bool spool_add(Spool *spool, Bytes bytes, Error *error);

/* Replaces the content of `out`. */
bool spool_read(const Spool *spool, uint64_t position, size_t size, Buffer *out);

static inline uint64_t spool_end(const Spool *spool)
{
    return spool->written + spool->pending.size;
}
