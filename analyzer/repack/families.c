/* Finds merged tints: planes that a finer plane of the same shape determines.
 *
 * Where two pixels differ in a tint they differ in its source too. So each plane gets a signature
 * with a bit for each of some pairs of pixels, and a source must have every bit that the tint has.
 * An inverted index of those bits tests 64 sources at a time, and only survivors are compared.
 */
#include "analyzer/repack/model.h"

enum {
    PAIRS = 128,
    BLOCK_HEADS = 64,
    MOST_TRIED = 8, /* sources that are priced for one plane */
    /* Steps of search allowed. Past them, only exact recolourings are found. */
    FREE_STEPS = 1 << 26,
    STEPS_PER_PIXEL = 16,
    STEPS_PER_MEMBER = 8,
};

typedef struct {
    uint8_t pairs[PAIRS]; /* those that differ */
    size_t count;
} Signature;

typedef struct {
    uint64_t differs[PAIRS]; /* a bit for each head */
    Plane *heads[BLOCK_HEADS];
    unsigned count;
} HeadBlock;

typedef struct {
    Job *job;
    ARRAY(HeadBlock) blocks; /* the heads of one shape, finest first */
    int64_t steps_left;
} Search;

typedef struct {
    Plane *head;
    uint64_t gain;
    uint8_t from_head[MOST_COLORS];
    unsigned tried;
} Match;

/* Neighbours catch fine detail, and distant pairs catch large flat areas. */
static Signature signature_of(const Plane *plane)
{
    Signature signature = {};
    size_t size = plane->indices.size;
    for (unsigned pair = 0; pair < PAIRS; pair++) {
        uint64_t random = hash_bytes(NO_BYTES, pair);
        size_t first = (uint32_t)random % size;
        size_t second = (pair % 2 ? first + 1 : (size_t)(random >> 32)) % size;
        if (plane->indices.data[first] != plane->indices.data[second])
            signature.pairs[signature.count++] = (uint8_t)pair;
    }
    return signature;
}

/* Indices appear in rising order, so one that is new is the count of those seen. */
static bool determines(Search *search, const Plane *head, const Plane *tint, uint8_t *from_head)
{
    const uint8_t *fine = head->indices.data, *coarse = tint->indices.data;
    size_t at = 0, size = tint->indices.size;
    for (unsigned seen = 0; at < size; at++) {
        if (fine[at] == seen)
            from_head[seen++] = coarse[at];
        else if (from_head[fine[at]] != coarse[at])
            break;
    }
    search->steps_left -= (int64_t)at + 1;
    return at == size;
}

static Members united(const Members *a, const Members *b)
{
    size_t count = a->count + b->count;
    Members all = {memory_resize(nullptr, count, sizeof(size_t)), count, count};
    for (size_t i = 0, j = 0; i + j < count;) {
        size_t *next = &all.items[i + j];
        *next = j == b->count || (i < a->count && a->items[i] < b->items[j]) ? a->items[i++]
                                                                             : b->items[j++];
    }
    return all;
}

static void try_head(Search *search, Plane *head, const Plane *tint, Match *match)
{
    uint8_t from_head[MOST_COLORS] = {};
    if (head->colors == tint->colors || !determines(search, head, tint, from_head))
        return;
    match->tried++;
    Members all = united(&head->members, &tint->members);
    uint64_t together = family_cost(search->job, head, &all);
    uint64_t apart = family_cost(search->job, head, &head->members) +
                     family_cost(search->job, tint, &tint->members);
    search->steps_left -= (int64_t)all.count * STEPS_PER_MEMBER;
    free(all.items);
    if (together + match->gain >= apart)
        return;
    match->head = head;
    match->gain = apart - together;
    memcpy(match->from_head, from_head, sizeof from_head);
}

static bool may_go_on(const Search *search, const Match *match)
{
    return search->steps_left > 0 && match->tried < MOST_TRIED;
}

/* The coarsest heads come first, as their palettes are the shortest. */
static void find_head(Search *search, const Plane *tint, const Signature *signature, Match *match)
{
    for (size_t at = search->blocks.count; at-- > 0 && may_go_on(search, match);) {
        const HeadBlock *block = &search->blocks.items[at];
        uint64_t fitting = UINT64_MAX;
        size_t tested = 0;
        while (fitting && tested < signature->count)
            fitting &= block->differs[signature->pairs[tested++]];
        search->steps_left -= (int64_t)tested + (fitting ? BLOCK_HEADS : 0);
        for (unsigned i = block->count; fitting && i-- > 0 && may_go_on(search, match);)
            if (fitting >> i & 1)
                try_head(search, block->heads[i], tint, match);
    }
}

static void add_head(Search *search, Plane *plane, const Signature *signature)
{
    if (search->blocks.count == 0 || LAST(search->blocks).count == BLOCK_HEADS)
        PUSH(search->blocks, (HeadBlock){});
    HeadBlock *block = &LAST(search->blocks);
    for (size_t i = 0; i < signature->count; i++)
        block->differs[signature->pairs[i]] |= (uint64_t)1 << block->count;
    block->heads[block->count++] = plane;
    for (unsigned i = 0; i < plane->colors; i++)
        plane->from_family[i] = (uint8_t)i;
}

static void place_plane(Search *search, Plane *plane)
{
    search->steps_left += (int64_t)plane->indices.size * STEPS_PER_PIXEL;
    Signature signature = signature_of(plane);
    Match match = {};
    find_head(search, plane, &signature, &match);
    if (!match.head) {
        add_head(search, plane, &signature);
        return;
    }
    Members all = united(&match.head->members, &plane->members);
    free(match.head->members.items);
    match.head->members = all;
    plane->members.count = 0;
    plane->family = match.head;
    memcpy(plane->from_family, match.from_head, sizeof plane->from_family);
}

static uint32_t shape_of(const Plane *plane)
{
    return (uint32_t)plane->width << 16 | plane->height;
}

static int by_shape_then_finest(const void *left, const void *right)
{
    const Plane *a = *(Plane *const *)left, *b = *(Plane *const *)right;
    if (shape_of(a) != shape_of(b))
        return ORDER(shape_of(a), shape_of(b));
    if (a->colors != b->colors)
        return ORDER(b->colors, a->colors);
    return ORDER(a->members.items[0], b->members.items[0]);
}

void gather_families(Job *job)
{
    for (size_t i = 0; i < job->slots.count; i++) {
        Plane *plane = slot_plane(&job->slots.items[i]);
        if (plane)
            PUSH(plane->members, i);
    }
    SORT(job->planes, by_shape_then_finest);
    Search search = {.job = job, .steps_left = FREE_STEPS};
    for (size_t i = 0; i < job->planes.count; i++) {
        if (i > 0 && shape_of(job->planes.items[i]) != shape_of(job->planes.items[i - 1]))
            search.blocks.count = 0;
        place_plane(&search, job->planes.items[i]);
    }
    free(search.blocks.items);
}
