/* Mutants of Hytopia's packets, with objects written as the seed's are. */
#pragma once

#include "analyzer/mutate/mutant.h"
#include "analyzer/mutate/seed.h"

/* Each visits an unchanged packet first, and then varies every key that the validator knows. The
 * server's also has the mutants of the seed's chunks. */
void mutate_hytopia_server(const Seed *seed, uint64_t random_seed, size_t wanted,
                           MutantVisitor *visit, void *context);
void mutate_hytopia_client(const Seed *seed, uint64_t random_seed, size_t wanted,
                           MutantVisitor *visit, void *context);

/* The validator lets forks add ids and keys, and takes any MessagePack. The engine does not, so a
 * packet without errors is labelled valid only if this holds too. */
bool hytopia_engine_takes(const Seed *seed, Bytes packet);
