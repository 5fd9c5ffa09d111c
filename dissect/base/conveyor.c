#include "dissect/base/conveyor.h"

#include <stdatomic.h>

#include "dissect/base/limits.h"
#include "dissect/base/memory.h"

enum {
    WORTH_A_HELPER = 256 * KIB,
    BELT_BYTES = HUGE_PAGE_BYTES,
    LARGEST_PARCEL = MIB,
    LOADS = MOST_QUEUED_JOBS,
    FULL_LOAD = 32 * KIB,
    DOCK_BYTES = 2 * FULL_LOAD + KIB, /* with room for the parcel that fills it */
    FETCHED_AHEAD = KIB,              /* since the belt lies in no cache */
};

/* The event follows it, and then the bytes, each at a multiple of PAST_CACHE_ALIGNMENT. */
typedef struct {
    alignas(PAST_CACHE_ALIGNMENT) const EventType *type;
    size_t byte_count;
} Parcel;

/* Parcels that lie together on the belt, and make one job. */
typedef struct {
    uint8_t *data;
    size_t size;
    size_t foreseen; /* of `size` */
    uint64_t start;  /* counting every turn of the belt */
} Load;

struct Conveyor {
    Crew crew;
    const Foresight *_Atomic foresight;
    uint64_t bytes_alone;
    uint8_t *belt; /* null while there is no helper */
    uint64_t shipped, belt_used;

    uint8_t *dock; /* the next load */
    size_t docked;
    Parcel *open; /* the last, if its bytes are too many for the dock, or there is no belt */
    Bytes open_bytes;

    alignas(CACHE_LINE_BYTES) Load loads[LOADS];
};

Conveyor *conveyor_new(Crew crew)
{
    Conveyor *conveyor = NEW_APART(Conveyor);
    conveyor->crew = crew;
    conveyor->dock = memory_checked(aligned_alloc(CACHE_LINE_BYTES, DOCK_BYTES));
    return conveyor;
}

void conveyor_free(Conveyor *conveyor)
{
    free(conveyor->belt);
    free(conveyor->dock);
    free(conveyor);
}

void conveyor_set_foresight(Conveyor *conveyor, const Foresight *foresight)
{
    conveyor->foresight = foresight;
}

static size_t padded(size_t size)
{
    return ROUND_UP(size, (size_t)PAST_CACHE_ALIGNMENT);
}

static size_t head_size(const Parcel *parcel)
{
    return sizeof *parcel + padded(parcel->type->size);
}

static Bytes parcel_bytes(const Parcel *parcel)
{
    return bytes_of((const uint8_t *)parcel + head_size(parcel), parcel->byte_count);
}

static const Parcel *next_parcel(const uint8_t *data, size_t *offset)
{
    const Parcel *parcel = (const Parcel *)(data + *offset);
    *offset += head_size(parcel) + padded(parcel->byte_count);
    return parcel;
}

static void handle_parcels(const uint8_t *data, size_t size)
{
    for (size_t offset = 0, fetched = 0; offset < size;) {
        const Parcel *parcel = next_parcel(data, &offset);
        size_t end = LESSER(offset + FETCHED_AHEAD, size);
        for (fetched = GREATER(fetched, offset); fetched < end; fetched += CACHE_LINE_BYTES)
            __builtin_prefetch(data + fetched);
        parcel->type->handle(parcel + 1, parcel_bytes(parcel));
    }
}

static void unload(void *context)
{
    const Load *load = context;
    handle_parcels(load->data, load->size);
}

/* The load of age 1 is the newest. */
static Load *load_aged(Conveyor *conveyor, size_t age)
{
    return &conveyor->loads[(conveyor->shipped - age) % LOADS];
}

/* Starts with the newest load, which the helper will come to last. Returns false if there was none.
 */
static bool foresee_parcel(Conveyor *conveyor, size_t waiting_loads)
{
    const Foresight *foresight = conveyor->foresight;
    for (size_t age = 1; foresight && age <= waiting_loads; age++) {
        Load *load = load_aged(conveyor, age);
        if (load->foreseen < load->size) {
            foresight->look(foresight->context,
                            parcel_bytes(next_parcel(load->data, &load->foreseen)));
            return true;
        }
    }
    return false;
}

static void wait_for_helper(Conveyor *conveyor, size_t most_unfinished)
{
    const Crew *crew = &conveyor->crew;
    size_t unfinished;
    while ((unfinished = crew->methods->unfinished_jobs(crew->state)) > most_unfinished &&
           foresee_parcel(conveyor, unfinished - 1))
        continue;
    crew->methods->wait(crew->state, most_unfinished);
}

/* A load does not wrap around the belt's end. If there is no room, this waits for plenty, so that
 * it need not be woken for each. */
static Load *add_load(Conveyor *conveyor, size_t size)
{
    uint64_t start = ROUND_UP(conveyor->belt_used, (uint64_t)CACHE_LINE_BYTES);
    if (start % BELT_BYTES + size > BELT_BYTES)
        start = ROUND_UP(start, (uint64_t)BELT_BYTES);
    conveyor->belt_used = start + size;
    size_t spared = (size_t)LESSER(conveyor->shipped, (uint64_t)LOADS - 1);
    while (spared && conveyor->belt_used - load_aged(conveyor, spared)->start > BELT_BYTES)
        spared--;
    if (conveyor->crew.methods->unfinished_jobs(conveyor->crew.state) > spared)
        wait_for_helper(conveyor, spared - spared / 2);
    conveyor->shipped++;
    *load_aged(conveyor, 1) = (Load){conveyor->belt + start % BELT_BYTES, size, .start = start};
    return load_aged(conveyor, 1);
}

static void ship(Conveyor *conveyor, Bytes last_bytes)
{
    Load *load = add_load(conveyor, conveyor->docked + last_bytes.size);
    memory_copy_past_cache(load->data, bytes_of(conveyor->dock, conveyor->docked));
    memory_copy_past_cache(load->data + conveyor->docked, last_bytes);
    conveyor->docked = 0;
    conveyor->crew.methods->queue(conveyor->crew.state, (CrewJob){unload, load});
}

/* What is on the dock stays on this thread, so that settling often costs little. */
void conveyor_settle(Conveyor *conveyor)
{
    if (!conveyor->belt)
        return;
    wait_for_helper(conveyor, 0);
    handle_parcels(conveyor->dock, conveyor->docked);
    conveyor->docked = 0;
}

static void handle_at_once(Conveyor *conveyor, const Parcel *parcel, Bytes bytes)
{
    conveyor->docked -= head_size(parcel);
    conveyor_settle(conveyor);
    parcel->type->handle(parcel + 1, bytes);
}

/* A small input is over before a thread would have started. */
static void consider_helper(Conveyor *conveyor, size_t more_bytes)
{
    const Crew *crew = &conveyor->crew;
    conveyor->bytes_alone += more_bytes;
    if (conveyor->bytes_alone >= WORTH_A_HELPER && crew->methods &&
        crew->methods->find_helper(crew->state))
        conveyor->belt = memory_huge_page();
}

void *conveyor_begin(Conveyor *conveyor, const EventType *type, Bytes bytes)
{
    assert(type->size <= LARGEST_EVENT);
    Parcel *parcel = (Parcel *)(conveyor->dock + conveyor->docked);
    *parcel = (Parcel){type, bytes.size};
    conveyor->docked += head_size(parcel);
    if (!conveyor->belt || bytes.size > FULL_LOAD) {
        conveyor->open = parcel;
        conveyor->open_bytes = bytes;
        return parcel + 1;
    }
    uint8_t *room = conveyor->dock + conveyor->docked;
    conveyor->docked += padded(bytes.size);
    memcpy(room, bytes.data, bytes.size);
    return parcel + 1;
}

void conveyor_commit(Conveyor *conveyor)
{
    const Parcel *open = conveyor->open;
    conveyor->open = nullptr;
    if (!conveyor->belt)
        consider_helper(conveyor, head_size(open) + open->byte_count);
    if (open && (!conveyor->belt || open->byte_count > LARGEST_PARCEL))
        handle_at_once(conveyor, open, conveyor->open_bytes);
    else if (open)
        ship(conveyor, conveyor->open_bytes);
    else if (conveyor->docked >= FULL_LOAD)
        ship(conveyor, NO_BYTES);
}
