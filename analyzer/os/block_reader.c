#include "analyzer/os/block_reader.h"

#include <unistd.h>

#include "dissect/base/memory.h"

enum {
    /* On AMD processors the kernel copies several times slower to just past a page boundary, which
     * is where malloc() puts a block this large. */
    PAGE_BYTES = 4096,
};

uint8_t *block_new()
{
    return memory_checked(aligned_alloc(PAGE_BYTES, BLOCK_BYTES));
}

bool block_read(int fd, uint8_t *room, Bytes *block)
{
    ssize_t size = read(fd, room, BLOCK_BYTES);
    *block = bytes_of(room, (size_t)GREATER(size, 0));
    return size >= 0;
}
