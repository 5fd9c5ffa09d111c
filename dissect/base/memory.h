/* Allocation that never returns null, and growing arrays. */
#pragma once

#include <stdlib.h>

#include "dissect/base/bytes.h"

/* Says so on standard error and exits with 2, so that atexit() handlers can tidy up. */
[[noreturn]] void memory_exhausted();

/* Passes on what another library allocated, unless it is null. */
[[gnu::returns_nonnull]] void *memory_checked(void *allocated);
[[gnu::malloc, gnu::returns_nonnull]] void *memory_zeroed(size_t count, size_t size);
[[gnu::returns_nonnull]] void *memory_resize(void *old, size_t count, size_t size);
/* The copy ends with a zero byte, so that it can serve as a string. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_copy(Bytes bytes);

#define NEW(Type) ((Type *)memory_zeroed(1, sizeof(Type)))

enum {
    CACHE_LINE_BYTES = 64,
    HUGE_PAGE_BYTES = 2 << 20,
    PAST_CACHE_ALIGNMENT = 16,
};

/* On cache lines of its own. Two threads that write to one line take it from each other. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_zeroed_apart(size_t size);

#define NEW_APART(Type) ((Type *)memory_zeroed_apart(sizeof(Type)))

/* HUGE_PAGE_BYTES, not zeroed, that take one page fault in place of 512 if the system agrees. */
[[gnu::malloc, gnu::returns_nonnull]] void *memory_huge_page();

/* For bytes that another core will read. To write to lines that it has read before is ten times
 * slower, if the two share no cache. `to` is aligned to PAST_CACHE_ALIGNMENT. */
void memory_copy_past_cache(uint8_t *to, Bytes bytes);

#define ARRAY(Type)                                           \
    struct {                                                  \
        Type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count, capacity;                               \
    }

[[gnu::returns_nonnull]] void *array_grow(void *items, size_t *capacity, size_t item_size);

/* Appends an item, given as the remaining arguments so that a compound literal fits. */
#define PUSH(array, ...)                                                                         \
    do {                                                                                         \
        if ((array).count == (array).capacity)                                                   \
            (array).items = array_grow((array).items, &(array).capacity, sizeof *(array).items); \
        (array).items[(array).count] = (__VA_ARGS__);                                            \
        (array).count++;                                                                         \
    } while (0)

#define LAST(array) ((array).items[(array).count - 1])

/* Points `item` at each element in turn. The body must not add to the array. */
#define FOR_EACH(item, array) \
    for (auto(item) = (array).items; (item) && (item) < (array).items + (array).count; (item)++)

#define SORT(array, compare)                                                                 \
    ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) \
                       : (void)0)

/* Tells the compiler, which then drops the caller's test. */
ALWAYS_INLINE void *known_not_null(void *pointer)
{
    if (!pointer)
        unreachable();
    return pointer;
}
