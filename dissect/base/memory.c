#include "dissect/base/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

void memory_exhausted()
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
    uint8_t *copy = memory_resize(nullptr, bytes.size + 1, 1);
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

void *memory_zeroed_apart(size_t size)
{
    size_t margin = (size_t)12 * CACHE_LINE_BYTES; /* a processor also fetches the next few lines */
    size_t rounded = ROUND_UP(size + margin, (size_t)CACHE_LINE_BYTES);
    return memset(memory_checked(aligned_alloc(CACHE_LINE_BYTES, rounded)), 0, rounded);
}

void *memory_huge_page()
{
    void *page = memory_checked(aligned_alloc(HUGE_PAGE_BYTES, HUGE_PAGE_BYTES));
    madvise(page, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return page;
}

void memory_copy_past_cache(uint8_t *to, Bytes bytes)
{
    size_t done = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (; done + sizeof(__m128i) <= bytes.size; done += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(to + done),
                         _mm_loadu_si128((const __m128i *)(bytes.data + done)));
    _mm_sfence();
#endif
    memcpy(to + done, bytes.data + done, bytes.size - done);
}
