/* What the stages of a repack share. Private to analyzer/repack/.
 *
 * The stages: survey each distinct picture and price it cheaply, gather index planes into
 * families, plan with those prices, compress hard only what the plan may use, and plan again.
 */
#pragma once

#include "analyzer/repack/repack.h"

enum {
    MOST_COLORS = 256,
    QUICK_LEVEL = 6,
};

/* Positions in `Job.slots`, rising. */
typedef ARRAY(size_t) Members;

/* One way to send a plane. */
typedef struct {
    Buffer stream;              /* zlib */
    uint8_t order[MOST_COLORS]; /* the index on the wire of each of the plane's own */
    unsigned entries;           /* in a palette that covers them */
} Packing;

/* Indices count up in order of first appearance, so recolourings of a picture have equal planes. */
typedef struct Plane {
    uint16_t width, height;
    unsigned colors;
    Buffer indices;
    Digest digest;
    Packing packing;      /* the smallest so far */
    struct Plane *family; /* itself, or a finer plane whose index determines this one's */
    uint8_t from_family[MOST_COLORS]; /* this plane's index for each of the family's */
    Members members;                  /* of a family's head: every sprite that it can draw */
    bool wanted;                      /* worth compressing hard */
} Plane;

/* A distinct self-contained payload. */
typedef struct Artwork {
    const Sprite *sprite;
    bool has_swaps; /* in the input, so its own plane is kept even where colours repeat */
    bool examined;
    Digest digest;        /* of its RGBA */
    struct Artwork *twin; /* the first with these pixels, whose `payload` stands for all */
    uint32_t colors;      /* 0 above REPACK_COUNTED_COLORS */
    unsigned upscale;
    Plane *plane;   /* null above 256 colours */
    Buffer palette; /* for `plane`. With `has_swaps`, each entry is an index of the input instead */
    Encoding encoding;
    Buffer payload; /* the smallest so far that does not use `plane` */
    bool wanted;
} Artwork;

typedef enum {
    CHOICE_KEEP,
    CHOICE_PAYLOAD, /* its picture's */
    CHOICE_INDEXED, /* with its own plane */
    CHOICE_ROOT,    /* indexed with its family's plane, for the sake of swaps */
    CHOICE_SWAP,
} Choice;

typedef struct {
    const Sprite *sprite;
    Artwork *picture; /* of a swap: that of its root. Null without pixels */
    size_t expires;   /* the slot that defines its id again, which may still swap it */
    Choice choice;
    size_t source; /* of a swap: a slot */
    size_t swaps;  /* of a root: how many rest on it */
} SpriteSlot;

typedef struct {
    const RepackOptions *options;
    ARRAY(SpriteSlot) slots;
    ARRAY(Artwork *) pictures;
    ARRAY(Plane *) planes;
} Job;

static inline Plane *slot_plane(const SpriteSlot *slot)
{
    return slot->picture ? slot->picture->plane : nullptr;
}

static inline bool slot_was_swap(const SpriteSlot *slot)
{
    return slot->sprite->definition.encoding == ENCODING_SWAP;
}

/* Costs are the bytes of a payload, and of the encoding byte that 0x01 does without. */
static inline size_t payload_cost(Encoding encoding, size_t size)
{
    return size + (encoding != ENCODING_SNAPPY);
}

static inline size_t indexed_cost(const Packing *packing)
{
    return payload_cost(ENCODING_INDEXED, 1 + (size_t)packing->entries * 4 + packing->stream.size);
}

static inline size_t swap_cost(const Packing *packing)
{
    return payload_cost(ENCODING_SWAP, 3 + (size_t)packing->entries * 4);
}

/* model.c. Both keep the offer only if it is the smallest so far. */
void picture_offer(Artwork *picture, Encoding encoding, Bytes payload);
void plane_offer(Plane *plane, const Packing *packing);
/* The colour of each index of the slot's own plane. */
void slot_palette(const SpriteSlot *slot, uint32_t colors[MOST_COLORS]);
void plane_free(Plane *plane);
void job_free(Job *job);

/* The stages. Those that return false were cancelled. */
bool survey_sprites(Job *job, const Sprite *const *sprites, size_t count);
void gather_families(Job *job);
void plan_job(Job *job);
bool squeeze_job(Job *job);

/* What `members` would cost with `head` as their family's plane. */
uint64_t family_cost(const Job *job, const Plane *head, const Members *members);

/* Sets the `reason`, `advice` and `colors` of a slot's result. */
void explain_slot(const Job *job, const SpriteSlot *slot, Repacked *repacked);
