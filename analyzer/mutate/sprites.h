/* Mutants of Sprite v1 packets. */
#pragma once

#include "analyzer/mutate/mutant.h"
#include "analyzer/mutate/seed.h"

/* Each visits the unchanged excerpt first, and then whole rounds of mutants until there are at
 * least `wanted`. A mutation's words start with its topic and a colon. */
void mutate_server_packet(const Seed *seed, uint64_t random_seed, size_t wanted,
                          MutantVisitor *visit, void *context);
void mutate_client_packet(const Seed *seed, uint64_t random_seed, size_t wanted,
                          MutantVisitor *visit, void *context);
