/* Repacks whole inits, and writes them out again. */
#pragma once

#include "analyzer/gates/inits.h"
#include "analyzer/repack/inventory.h"
#include "analyzer/repack/repack.h"

typedef struct {
    const Endpoint *endpoint;
    Inventory old;
    Repack repack;                 /* of `old.sprites` */
    uint64_t old_bytes, new_bytes; /* of the whole init */
    uint64_t zlib_bytes; /* as the second, with each new stream made by zlib at its default level */
} RepackedInit;

/* For a Sprite endpoint with a complete init. Free `init` whether or not it succeeds. */
bool repack_init(const Endpoint *endpoint, const RepackOptions *options, RepackedInit *init,
                 Error *error);
void repacked_init_free(RepackedInit *init);

/* Makes a raw packet of a raw packet, and otherwise a baseline. Then reads that back, and fails
 * unless nothing is lost. A malformed init is refused. */
bool rewrite_inits(const RepackedInit *inits, size_t count, Buffer *file, Error *error);
