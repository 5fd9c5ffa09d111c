#include "dissect/base/memory.h"

#include <stdio.h>

void memory_exhausted(void)
{
    fputs("spritecap: out of memory\n", stderr);
    exit(2);
}

void *memory_checked(void *allocated)
{
    if (!allocated)
        memory_exhausted();
    return allocated;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return memory_checked(reallocarray(old, count ? count : 1, size));
}

void *memory_copy(Bytes bytes)
{
    uint8_t *copy = memory_resize(NULL, bytes.size + 1, 1);
    if (bytes.size)
        memcpy(copy, bytes.data, bytes.size);
    copy[bytes.size] = 0;
    return copy;
}

void *array_grow(void *items, size_t *capacity, size_t item_size)
{
    *capacity = *capacity ? *capacity * 2 : 4;
    return memory_resize(items, *capacity, item_size);
}
