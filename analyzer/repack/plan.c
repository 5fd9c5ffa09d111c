/* Chooses each sprite's form from the prices known so far. */
#include "analyzer/repack/model.h"

typedef struct {
    Choice choice;
    size_t cost;
} SwapOffer;

/* Members of a family that one root can serve: while each is defined, an earlier one is still
 * there to be its source. Those that are no dearer alone than as a swap take no part. */
typedef struct {
    size_t end; /* in the list of members */
    uint64_t alone, shared, bystanders;
} Stretch;

static SwapOffer alone(const SpriteSlot *slot)
{
    const Artwork *twin = slot->picture->twin;
    const Plane *plane = slot->picture->plane;
    size_t cost = payload_cost(twin->encoding, twin->payload.size);
    if (plane && (slot_was_swap(slot) || indexed_cost(&plane->packing) < cost))
        return (SwapOffer){CHOICE_INDEXED, indexed_cost(&plane->packing)};
    return (SwapOffer){CHOICE_PAYLOAD, cost};
}

static Stretch stretch_from(const Job *job, const Plane *head, const Members *members, size_t start)
{
    Stretch stretch = {.end = start};
    size_t swap = swap_cost(&head->packing), reach = 0;
    for (; stretch.end < members->count; stretch.end++) {
        size_t at = members->items[stretch.end];
        const SpriteSlot *slot = &job->slots.items[at];
        if (stretch.shared && at > reach)
            break;
        size_t cost = alone(slot).cost;
        if (cost <= swap) {
            stretch.bystanders += cost;
            continue;
        }
        stretch.alone += cost;
        stretch.shared += stretch.shared ? swap : indexed_cost(&head->packing);
        reach = GREATER(reach, slot->expires);
    }
    return stretch;
}

uint64_t family_cost(const Job *job, const Plane *head, const Members *members)
{
    uint64_t cost = 0;
    for (size_t start = 0; start < members->count;) {
        Stretch stretch = stretch_from(job, head, members, start);
        cost += LESSER(stretch.alone, stretch.shared) + stretch.bystanders;
        start = stretch.end;
    }
    return cost;
}

/* Swaps name the root for as long as it lasts, and then the swap that lasts longest. */
static void share_root(Job *job, const Plane *head, size_t start, size_t end)
{
    SpriteSlot *slots = job->slots.items, *root = nullptr, *lasting = nullptr;
    for (size_t i = start; i < end; i++) {
        size_t at = head->members.items[i];
        SpriteSlot *slot = &slots[at];
        if (alone(slot).cost <= swap_cost(&head->packing))
            continue;
        if (!root) {
            root = lasting = slot;
            slot->choice = CHOICE_ROOT;
            continue;
        }
        slot->choice = CHOICE_SWAP;
        slot->source = (size_t)((root->expires >= at ? root : lasting) - slots);
        root->swaps++;
        if (slot->expires > lasting->expires)
            lasting = slot;
    }
}

void plan_job(Job *job)
{
    FOR_EACH (slot, job->slots) {
        slot->choice = slot->picture && slot->picture->examined ? alone(slot).choice : CHOICE_KEEP;
        slot->swaps = 0;
    }
    FOR_EACH (each, job->planes) {
        const Plane *head = *each;
        for (size_t start = 0; start < head->members.count;) {
            Stretch stretch = stretch_from(job, head, &head->members, start);
            if (stretch.shared < stretch.alone)
                share_root(job, head, start, stretch.end);
            start = stretch.end;
        }
    }
}
