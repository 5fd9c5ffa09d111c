/* Compresses hard what the plan uses, and what came close to it. */
#include "analyzer/repack/model.h"
#include "analyzer/repack/workers.h"

enum {
    HARD_LEVEL = 10,
    HARDEST_LEVEL = 12,
    LAZY_LEVEL = 9,
    HURRIED_LEVEL = 7,
    /* Up to here, the tables of a deflate block are a good part of it, and a try costs little. */
    SMALL_BYTES = 4096,
    BEST_SMALL_BYTES = 64 * 1024,
    CLOSE_PERCENT = 130,
    CLOSE_BYTES = 8,
};

static constexpr double SQUEEZE_START = 0.1;

typedef struct {
    uint64_t rank;
    uint8_t index;
} Ranked;

static bool is_small(size_t size, const RepackOptions *options)
{
    return size <= (options->best ? BEST_SMALL_BYTES : SMALL_BYTES);
}

/* A server encodes play on every tick. The lazy parser takes a sixth of the time, for 5% more
 * bytes. */
static bool is_hurried(const RepackOptions *options)
{
    return options->is_play && !options->best;
}

/* The near-optimal parser assumes Huffman tables of its own, so the lazy one can beat it on a
 * stream too short to pay for any. */
static void deflate_hard(Worker *worker, Buffer *out, Bytes bytes, const RepackOptions *options)
{
    bool small = is_small(bytes.size, options);
    if (is_hurried(options)) {
        worker_deflate(worker, out, bytes, small ? LAZY_LEVEL : HURRIED_LEVEL);
        return;
    }
    worker_deflate(worker, out, bytes, small || options->best ? HARDEST_LEVEL : HARD_LEVEL);
    if (!small)
        return;
    Buffer lazy = {};
    worker_deflate(worker, &lazy, bytes, LAZY_LEVEL);
    if (lazy.size < out->size) {
        out->size = 0;
        buffer_add(out, buffer_bytes(&lazy));
    }
    buffer_free(&lazy);
}

static void squeeze_picture(Worker *worker, void *subject, const RepackOptions *options)
{
    Artwork *picture = subject;
    Buffer rgba = {}, stream = {};
    if (sprite_decode(picture->sprite, &rgba)) {
        deflate_hard(worker, &stream, buffer_bytes(&rgba), options);
        picture_offer(picture, ENCODING_DEFLATE, buffer_bytes(&stream));
    }
    buffer_free(&rgba);
    buffer_free(&stream);
}

static int by_rank(const void *left, const void *right)
{
    const Ranked *a = left, *b = right;
    return a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->index, b->index);
}

/* Deflate finds the same matches under any numbering of the indices. All that an order changes is
 * the table of code lengths, which is shortest when like lengths stand together. */
static void order_by_runs(const Plane *plane, uint8_t order[MOST_COLORS])
{
    Ranked ranked[MOST_COLORS] = {};
    const uint8_t *indices = plane->indices.data;
    for (size_t i = 1; i < plane->indices.size; i++)
        ranked[indices[i]].rank += indices[i] != indices[i - 1];
    for (unsigned i = 0; i < plane->colors; i++)
        ranked[i].index = (uint8_t)i;
    qsort(ranked, plane->colors, sizeof *ranked, by_rank);
    for (unsigned i = 0; i < plane->colors; i++)
        order[ranked[i].index] = (uint8_t)i;
}

static void try_order(Worker *worker, Plane *plane, Packing *packing, const RepackOptions *options)
{
    size_t size = plane->indices.size;
    uint8_t *renumbered = memory_resize(nullptr, size, 1);
    for (size_t i = 0; i < size; i++)
        renumbered[i] = packing->order[plane->indices.data[i]];
    deflate_hard(worker, &packing->stream, bytes_of(renumbered, size), options);
    plane_offer(plane, packing);
    free(renumbered);
}

static void squeeze_plane(Worker *worker, void *subject, const RepackOptions *options)
{
    Plane *plane = subject;
    Packing packing = {.entries = plane->colors};
    order_by_runs(plane, packing.order);
    try_order(worker, plane, &packing, options);
    if (options->best || is_small(plane->indices.size, options)) {
        for (unsigned i = 0; i < plane->colors; i++)
            packing.order[i] = (uint8_t)i;
        try_order(worker, plane, &packing, options);
    }
    buffer_free(&packing.stream);
}

static bool comes_close(size_t cost, size_t rival)
{
    return cost <= rival * CLOSE_PERCENT / 100 + CLOSE_BYTES;
}

static void mark_wanted(const SpriteSlot *slot)
{
    if (slot->choice == CHOICE_KEEP || slot->choice == CHOICE_SWAP)
        return;
    Plane *plane = slot->picture->plane;
    Artwork *twin = slot->picture->twin;
    if (!plane) {
        twin->wanted = true;
    } else if (slot->choice == CHOICE_ROOT) {
        plane->family->wanted = true;
    } else {
        size_t direct = payload_cost(twin->encoding, twin->payload.size);
        size_t indexed = indexed_cost(&plane->packing);
        twin->wanted |= twin->encoding != ENCODING_INDEXED && comes_close(direct, indexed);
        plane->wanted |= slot->choice == CHOICE_INDEXED || comes_close(indexed, direct);
    }
}

bool squeeze_job(Job *job)
{
    FOR_EACH (slot, job->slots)
        mark_wanted(slot);
    Tasks tasks = {};
    FOR_EACH (picture, job->pictures)
        if ((*picture)->wanted)
            PUSH(tasks, (Task){squeeze_picture, *picture,
                               sprite_raw_bytes(&(*picture)->sprite->definition)});
    FOR_EACH (plane, job->planes)
        if ((*plane)->wanted && !is_hurried(job->options))
            PUSH(tasks, (Task){squeeze_plane, *plane, (*plane)->indices.size});
    return workers_run(&tasks, job->options, SQUEEZE_START, 1);
}
