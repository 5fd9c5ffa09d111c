#include "dissect/base/hash.h"

#include <sys/random.h>

#include <xxhash.h>

uint64_t hash_bytes(Bytes bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

Digest digest_bytes(Bytes bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    return (Digest){hash.low64, hash.high64};
}

uint64_t hash_random_seed(void)
{
    uint64_t seed = 0;
    return getentropy(&seed, sizeof seed) == 0 ? seed : (uintptr_t)hash_random_seed;
}
