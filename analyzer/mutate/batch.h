/* Mutants of one seed, labelled by the validator and put in order. */
#pragma once

#include "analyzer/mutate/seed.h"
#include "dissect/base/text.h"

enum {
    MOST_MUTANTS = 100000,
    MOST_MUTANT_CODES = 6,
};

/* What a decoder may lack altogether, the most general first. */
typedef enum {
    TRAIT_ENCODED,
    TRAIT_DEFLATE,
    TRAIT_INDEXED,
    TRAIT_SWAP,
    TRAIT_PIXEL_FREE,
    TRAIT_COUNT,
} Trait;

typedef struct {
    Buffer bytes;
    char *mutation;
    bool valid;                           /* it has no error; warnings are allowed */
    FindingCode codes[MOST_MUTANT_CODES]; /* errors first, each in the order found */
    size_t code_count;
    unsigned traits;        /* a bit for each Trait that it has */
    bool breaks_only_adler; /* its zlib streams are sound up to their Adler-32 */
    ARRAY(uint32_t)
    crcs; /* of the RGBA of each definition that has pixels, if the batch has them */
} Mutant;

typedef struct {
    const char *target; /* the decoder that they are for, as --as names it */
    const char *extension;
    bool has_pixels; /* its valid mutants have `crcs` */
    Mutant unchanged;
    ARRAY(Mutant) mutants;
} Batch;

typedef struct {
    bool from_client;
    bool makes_up_client; /* from a seed that has only the server's messages */
    uint64_t random_seed;
    size_t count;
    /* Returning false cancels. May be null. */
    bool (*progress)(void *context, double fraction);
    void *context;
} BatchOptions;

/* Makes up to `count` distinct mutants: of the seed's server packets, or else its map, or else its
 * client packets. Each rule is broken before any is broken twice. */
bool batch_make(const Seed *seed, const BatchOptions *options, Batch *batch, Error *error);
void batch_free(Batch *batch);

/* The first code, or FINDING_NONE. */
static inline FindingCode mutant_rule(const Mutant *mutant)
{
    return mutant->code_count ? mutant->codes[0] : FINDING_NONE;
}

/* What was changed, without the particulars: the words before a colon, or else all of them with
 * their digits folded. */
Phrase mutant_topic(const Mutant *mutant);

/* order.c. Puts the mutants in turns by rule, and within a rule in turns by topic. */
void batch_order(Batch *batch, uint64_t random_seed);
