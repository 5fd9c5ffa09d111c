#include "dissect/base/needles.h"

#include "dissect/base/hash.h"

static void set_add(ByteSet *set, uint8_t byte)
{
    set->words[byte / 64] |= UINT64_C(1) << byte % 64;
}

static bool set_has(const ByteSet *set, uint8_t byte)
{
    return set->words[byte / 64] >> byte % 64 & 1;
}

static uint8_t opening_hash(Bytes bytes)
{
    return (uint8_t)hash_number(load_u32le(bytes.data), 8);
}

static size_t common_size(Bytes a, Bytes b)
{
    size_t most = LESSER(a.size, b.size), size = 0;
    while (most - size >= 8 && load_u64le(a.data + size) == load_u64le(b.data + size))
        size += 8;
    while (size < most && a.data[size] == b.data[size])
        size++;
    return size;
}

/* How many needles sort before `text`, or are its start. The needle that agrees with it longest is
 * on one side of that place. */
static size_t place_of(const Needles *needles, Bytes text)
{
    size_t low = 0, high = needles->sorted.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        Bytes needle = needles->sorted.items[middle].bytes;
        int order = memcmp(needle.data, text.data, LESSER(needle.size, text.size));
        if (order < 0 || (order == 0 && needle.size <= text.size))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void insert(Needles *needles, size_t place, Needle needle)
{
    PUSH(needles->sorted, needle);
    Needle *slot = needles->sorted.items + place;
    Needle *end = needles->sorted.items + needles->sorted.count;
    memmove(slot + 1, slot, (size_t)(end - slot - 1) * sizeof *slot);
    *slot = needle;
    for (slot++; slot < end && slot->telling > needle.telling &&
                 bytes_start_with(slot->bytes, needle.bytes);
         slot++)
        slot->telling = needle.telling;
}

void needles_add(Needles *needles, Bytes needle)
{
    assert(needle.size >= sizeof(uint32_t));
    size_t place = place_of(needles, needle), telling = LESSER(needle.size, NEEDLE_TELLING_BYTES);
    if (place) {
        const Needle *before = &needles->sorted.items[place - 1];
        if (bytes_equal(before->bytes, needle))
            return;
        if (common_size(before->bytes, needle) >= before->telling)
            telling = before->telling;
    }
    if (needles->sorted.count == 0 || telling < needles->least_telling)
        needles->least_telling = telling;
    needles->longest = GREATER(needles->longest, needle.size);
    for (size_t i = 0; i < needle.size; i++)
        set_add(&needles->alphabet, needle.data[i]);
    set_add(&needles->opening_hashes, opening_hash(needle));
    insert(needles, place, (Needle){bytes_of(memory_copy(needle), needle.size), telling});
}

void needles_free(Needles *needles)
{
    FOR_EACH (needle, needles->sorted)
        free((void *)needle->bytes.data);
    free(needles->sorted.items);
    *needles = (Needles){};
}

/* The size of the match at the start of `text`, or 0. */
static size_t match_size(const Needles *needles, Bytes text)
{
    if (!set_has(&needles->opening_hashes, opening_hash(text)))
        return 0;
    size_t place = place_of(needles, text), size = 0;
    for (size_t i = place ? place - 1 : 0; i <= place && i < needles->sorted.count; i++) {
        const Needle *needle = &needles->sorted.items[i];
        size_t common = common_size(needle->bytes, text);
        if (common >= needle->telling)
            size = GREATER(size, common);
    }
    return size;
}

/* Skips to the next `width` bytes that are all of the alphabet. Most data has none, and is passed
 * with one look in each width. */
static Bytes next_window(const ByteSet *alphabet, Bytes bytes, size_t width)
{
    while (bytes.size >= width) {
        size_t unchecked = width;
        while (unchecked && set_has(alphabet, bytes.data[unchecked - 1]))
            unchecked--;
        if (unchecked == 0)
            return bytes;
        bytes = bytes_skip(bytes, unchecked);
    }
    return NO_BYTES;
}

Bytes needles_find(const Needles *needles, Bytes haystack, size_t shortest)
{
    if (needles->sorted.count == 0)
        return NO_BYTES;
    size_t width = GREATER(shortest, needles->least_telling);
    while ((haystack = next_window(&needles->alphabet, haystack, width)).size) {
        do {
            size_t size = match_size(needles, haystack);
            if (size >= width)
                return bytes_head(haystack, size);
            haystack = bytes_skip(haystack, 1);
        } while (haystack.size >= width && set_has(&needles->alphabet, haystack.data[width - 1]));
    }
    return NO_BYTES;
}
