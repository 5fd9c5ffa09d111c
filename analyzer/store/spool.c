#include "analyzer/store/spool.h"

#include <errno.h>
#include <unistd.h>

#include "analyzer/os/files.h"
#include "dissect/base/limits.h"

enum {
    PENDING_BYTES = 256 * KIB,
};

bool spool_open(Spool *spool, uint64_t capacity, Error *error)
{
    *spool = (Spool){.fd = scratch_file_open(error), .capacity = capacity};
    return spool->fd >= 0;
}

void spool_close(Spool *spool)
{
    close(spool->fd);
    buffer_free(&spool->pending);
}

static bool write_out(Spool *spool, Bytes bytes, Error *error)
{
    uint64_t position = spool->written;
    while (bytes.size) {
        uint64_t offset = position % spool->capacity;
        Bytes part = bytes_head(bytes, (size_t)LESSER(bytes.size, spool->capacity - offset));
        if (lseek(spool->fd, (off_t)offset, SEEK_SET) < 0 || !write_fully(spool->fd, part))
            return fail(error, "cannot keep more packets in %s: %s (set TMPDIR, or lower --spool)",
                        scratch_folder(), strerror(errno));
        position += part.size;
        bytes = bytes_skip(bytes, part.size);
    }
    spool->written = position;
    return true;
}

bool spool_add(Spool *spool, Bytes bytes, Error *error)
{
    if (spool->pending.size + bytes.size > PENDING_BYTES) {
        if (!write_out(spool, buffer_bytes(&spool->pending), error))
            return false;
        spool->pending.size = 0;
    }
    if (bytes.size > PENDING_BYTES)
        return write_out(spool, bytes, error);
    buffer_add(&spool->pending, bytes);
    return true;
}

bool spool_read(const Spool *spool, uint64_t position, size_t size, Buffer *out)
{
    out->size = 0;
    while (out->size < size && position < spool->written) {
        uint64_t offset = position % spool->capacity;
        uint64_t at_hand = LESSER(spool->written - position, spool->capacity - offset);
        size_t wanted = (size_t)LESSER(size - out->size, at_hand);
        ssize_t got = pread(spool->fd, buffer_room(out, wanted), wanted, (off_t)offset);
        if (got <= 0)
            return false;
        out->size += (size_t)got;
        position += (uint64_t)got;
    }
    Bytes rest = bytes_skip(buffer_bytes(&spool->pending), (size_t)(position - spool->written));
    buffer_add(out, bytes_head(rest, size - out->size));
    return out->size == size;
}
