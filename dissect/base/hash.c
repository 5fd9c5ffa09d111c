#include "dissect/base/hash.h"

#include <sys/random.h>

#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* the same functions, twice as fast where there is AVX2 */
#endif

uint64_t hash_bytes(Bytes bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

Digest digest_bytes(Bytes bytes, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    return (Digest){hash.low64, hash.high64};
}

uint64_t hash_random_seed()
{
    uint64_t seed = 0;
    return getentropy(&seed, sizeof seed) == 0 ? seed : (uintptr_t)hash_random_seed;
}
