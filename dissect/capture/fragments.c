#include "dissect/capture/fragments.h"

#include "dissect/base/limits.h"
#include "dissect/base/table.h"

enum {
    MOST_BYTES = 65536,
    UNIT = 8, /* of fragment offsets */
};

/* Ids are soon used again, so an old leftover must not complete a new datagram. */
static constexpr Nanos LIFETIME = 30 * SECOND;

typedef struct {
    struct {
        uint8_t source[16], destination[16];
        uint32_t id, protocol;
    } key;
    Nanos first_time;
    Buffer bytes;
    size_t size; /* 0 until the last fragment is seen */
    size_t units_held;
    uint64_t received; /* with repeats */
    uint8_t held[MOST_BYTES / UNIT / 8];
} Partial;

struct Fragments {
    Table partials;
    size_t next_victim;
    Buffer whole;
    uint64_t unjoined;
};

Fragments *fragments_new()
{
    Fragments *fragments = NEW(Fragments);
    fragments->partials = TABLE_OF(Partial);
    return fragments;
}

void fragments_free(Fragments *fragments)
{
    for (size_t i = 0; i < fragments->partials.count; i++)
        buffer_free(&((Partial *)table_at(&fragments->partials, i))->bytes);
    table_clear(&fragments->partials);
    buffer_free(&fragments->whole);
    free(fragments);
}

static void discard(Fragments *fragments, Partial *partial)
{
    buffer_free(&partial->bytes);
    table_remove(&fragments->partials, &partial->key);
}

static Partial *partial_of(Fragments *fragments, const Datagram *fragment, Nanos now)
{
    Partial wanted;
    memcpy(wanted.key.source, fragment->source.address, sizeof wanted.key.source);
    memcpy(wanted.key.destination, fragment->destination.address, sizeof wanted.key.destination);
    wanted.key.id = fragment->fragment_id;
    wanted.key.protocol = fragment->protocol;
    Partial *partial = table_find(&fragments->partials, &wanted.key);
    if (partial && now - partial->first_time <= LIFETIME)
        return partial;
    if (partial)
        discard(fragments, partial);
    else if (fragments->partials.count == LIMIT_DATAGRAMS)
        discard(fragments,
                table_at(&fragments->partials, fragments->next_victim++ % (LIMIT_DATAGRAMS - 1)));
    partial = table_obtain(&fragments->partials, &wanted.key, nullptr);
    partial->first_time = now;
    return partial;
}

static void store(Partial *partial, size_t start, Bytes bytes)
{
    size_t end = start + bytes.size;
    if (end > partial->bytes.size)
        buffer_fill(&partial->bytes, 0, end - partial->bytes.size);
    memcpy(partial->bytes.data + start, bytes.data, bytes.size);
    for (size_t unit = start / UNIT; unit < (end + UNIT - 1) / UNIT; unit++) {
        partial->units_held += !(partial->held[unit / 8] >> unit % 8 & 1);
        partial->held[unit / 8] |= (uint8_t)(1U << unit % 8);
    }
}

bool fragments_add(Fragments *fragments, Datagram *fragment, Nanos now)
{
    size_t size = fragment->payload.size, end = fragment->fragment_offset + size;
    fragments->unjoined += size;
    if (fragment->missing || size == 0 || end > MOST_BYTES ||
        (fragment->more_fragments && size % UNIT))
        return false;
    Partial *partial = partial_of(fragments, fragment, now);
    partial->received += size;
    store(partial, fragment->fragment_offset, fragment->payload);
    if (!fragment->more_fragments)
        partial->size = end;
    if (partial->size != partial->bytes.size ||
        partial->units_held != (partial->size + UNIT - 1) / UNIT)
        return false;
    fragments->unjoined -= partial->received;
    buffer_free(&fragments->whole);
    fragments->whole = partial->bytes;
    table_remove(&fragments->partials, &partial->key);
    fragment->payload = buffer_bytes(&fragments->whole);
    fragment->is_fragment = false;
    return datagram_skip_extensions(fragment) && !fragment->is_fragment;
}

uint64_t fragments_unjoined_bytes(const Fragments *fragments)
{
    return fragments->unjoined;
}
