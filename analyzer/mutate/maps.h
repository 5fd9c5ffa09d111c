/* Mutants of a map. */
#pragma once

#include "analyzer/mutate/mutant.h"
#include "dissect/map/map.h"

/* First gives a small crop of `seed`, unchanged and in the seed's format. Then gives every mutant
 * of that crop that the format calls for, and random ones until there have been `wanted` in all.
 * With `records`, MessagePack has its objects as such. */
void mutate_map(const Map *seed, bool records, uint64_t random_seed, size_t wanted,
                MutantVisitor *visit, void *context);
