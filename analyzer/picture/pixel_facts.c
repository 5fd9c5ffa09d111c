#include "analyzer/picture/pixel_facts.h"

#include <libdeflate.h>

#include "analyzer/picture/pixel_reader.h"
#include "dissect/base/table.h"
#include "dissect/protocols/sprite/pixels.h"

enum {
    REMEMBERED_FACTS = 16384,
    REMEMBERED_PLANES = 8192,
    RECENT_COLOR_BITS = 11,
    /* Below this, expanding a swap is cheaper than the algebra. */
    SMALL_PLANE = 8192,
    /* The crew cannot be stopped, so it gets none that would take long. */
    MOST_CREW_PIXELS = 1 << 18,
};

static constexpr uint32_t CRC_POLYNOMIAL = 0xedb88320;
static constexpr uint32_t CRC_ONE =
    0x80000000; /* CRC-32 keeps its polynomials in reverse bit order */

typedef struct {
    Digest digest;
    PixelFacts facts;
} RememberedFacts;

/* A CRC is linear, so that of a recolouring is a sum over the palette: each colour times a weight
 * that depends only on where its index stands in the plane. A thousand swaps of one huge sprite
 * then cost one pass over it. */
typedef struct {
    Digest key;
    uint32_t weights[256];
    bool used[256];
    uint32_t crc_of_zeros;
} PlaneWeights;

typedef struct {
    Digest key;
    Buffer indices;
    bool used[256];
} SmallPlane;

struct FactCache {
    uint64_t seed;
    RememberedFacts *facts;
    Table planes; /* two that shared a slot could be made to push each other out on every swap */
    FactCache *crew_caches[MOST_WORKERS]; /* for their scratch alone */
    SmallPlane last_plane;
    Buffer rgba;
    uint32_t shift_tables[4][256];
    Allowance allowance; /* for its brake: validation has paid for each distinct payload */
};

static uint32_t times_x(uint32_t a)
{
    return a >> 1 ^ (a & 1 ? CRC_POLYNOMIAL : 0);
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (; a; a <<= 1, b = times_x(b))
        product ^= a & CRC_ONE ? b : 0;
    return product;
}

FactCache *fact_cache_new(Brake brake)
{
    FactCache *cache = NEW(FactCache);
    cache->seed = hash_random_seed();
    cache->allowance = (Allowance){.left = UINT64_MAX, .brake = brake};
    cache->facts = memory_zeroed(REMEMBERED_FACTS, sizeof *cache->facts);
    cache->planes = TABLE_OF(PlaneWeights);
    for (uint32_t byte = 0; byte < 4; byte++)
        for (uint32_t value = 0; value < 256; value++)
            cache->shift_tables[byte][value] =
                multiply(value << 8 * byte, CRC_POLYNOMIAL); /* x^32 */
    return cache;
}

void fact_cache_free(FactCache *cache)
{
    if (!cache)
        return;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        fact_cache_free(cache->crew_caches[i]);
    free(cache->facts);
    table_clear(&cache->planes);
    buffer_free(&cache->last_plane.indices);
    buffer_free(&cache->rgba);
    free(cache);
}

/* A set of colours by open addressing. 0 marks a free slot, so that colour is counted apart. */
typedef struct {
    uint32_t *slots;
    unsigned bits;
    uint32_t count;
    uint64_t multiplier;
    bool has_zero;
} ColorSet;

static void insert_color(ColorSet *set, uint32_t color)
{
    size_t mask = ((size_t)1 << set->bits) - 1,
           slot = (size_t)(color * set->multiplier >> (64 - set->bits));
    while (set->slots[slot] && set->slots[slot] != color)
        slot = (slot + 1) & mask;
    set->count += !set->slots[slot];
    set->slots[slot] = color;
}

static void grow_colors(ColorSet *set)
{
    ColorSet old = *set;
    set->bits = old.slots ? old.bits + 2 : 9;
    set->slots = memory_zeroed((size_t)1 << set->bits, sizeof *set->slots);
    set->count = 0;
    for (size_t i = 0; old.slots && i < (size_t)1 << old.bits; i++)
        if (old.slots[i])
            insert_color(set, old.slots[i]);
    free(old.slots);
}

static ColorSet color_set_new(uint64_t seed)
{
    ColorSet set = {.multiplier = seed | 1};
    grow_colors(&set);
    return set;
}

static void add_color(ColorSet *set, uint32_t color)
{
    set->has_zero |= color == 0;
    if (color)
        insert_color(set, color);
    if (set->count > 1U << (set->bits - 1))
        grow_colors(set);
}

/* Where a short run ends cannot be predicted, but that a colour has just been seen can. */
static void add_colors(ColorSet *set, Bytes rgba)
{
    uint32_t recent[1 << RECENT_COLOR_BITS], first = load_u32le(rgba.data);
    for (size_t i = 0; i < COUNT_OF(recent); i++)
        recent[i] = first;
    add_color(set, first);
    for (size_t at = 0; at < rgba.size; at += 4) {
        uint32_t color = load_u32le(rgba.data + at);
        uint32_t *seen = &recent[hash_number(color, RECENT_COLOR_BITS)];
        if (__builtin_expect(*seen != color, 0))
            add_color(set, *seen = color);
    }
}

/* Frees the set. */
static uint32_t count_colors(ColorSet *set)
{
    free(set->slots);
    return set->count + set->has_zero;
}

static Digest digest_of(const FactCache *cache, const Sprite *sprite)
{
    const SpriteDefinition *definition = &sprite->definition;
    Digest digest = definition->encoding == ENCODING_INDEXED
                        ? sprite->digest
                        : digest_bytes(definition->payload, cache->seed);
    digest.high ^= sprite_pixel_count(definition) << 8 | definition->encoding;
    return digest;
}

/* Returns x to the power of the piece's length in bits of RGBA. */
static uint32_t weigh_piece(const FactCache *cache, PlaneWeights *plane, Bytes indices)
{
    const uint32_t (*tables)[256] = cache->shift_tables;
    uint32_t weights[256] = {}, power = CRC_ONE;
    for (size_t i = indices.size; i-- > 0;) {
        power = tables[0][power & 0xff] ^ tables[1][power >> 8 & 0xff] ^
                tables[2][power >> 16 & 0xff] ^ tables[3][power >> 24];
        weights[indices.data[i]] ^= power;
        plane->used[indices.data[i]] = true;
    }
    for (size_t index = 0; index < 256; index++)
        plane->weights[index] = multiply(plane->weights[index], power) ^ weights[index];
    return power;
}

static const PlaneWeights *weights_of(FactCache *cache, const Sprite *indexed)
{
    PlaneWeights plane = {.key = digest_of(cache, indexed)};
    PlaneWeights *known = table_find(&cache->planes, &plane.key);
    if (known)
        return known;
    PixelReader reader = pixel_reader_open(indexed, READ_INDICES, &cache->allowance);
    uint32_t power = CRC_ONE;
    for (Bytes piece; (piece = pixel_reader_next(&reader)).size;)
        power = multiply(power, weigh_piece(cache, &plane, piece));
    pixel_reader_close(&reader);
    if (reader.left)
        return nullptr;
    plane.crc_of_zeros = ~multiply(UINT32_MAX, power);
    if (cache->planes.count == REMEMBERED_PLANES)
        table_clear(&cache->planes);
    known = table_obtain(&cache->planes, &plane.key, nullptr);
    *known = plane;
    return known;
}

static uint32_t count_used_colors(const FactCache *cache, Bytes palette, const bool used[256])
{
    ColorSet colors = color_set_new(cache->seed);
    for (size_t index = 0; index < palette.size / 4; index++)
        if (used[index])
            add_color(&colors, load_u32le(palette.data + index * 4));
    return count_colors(&colors);
}

static bool palette_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts)
{
    PalettePayload parts;
    const PlaneWeights *plane = weights_of(cache, sprite_plane(sprite));
    if (!plane || !sprite_read_palette(&sprite->definition, &parts))
        return false;
    *facts =
        (PixelFacts){count_used_colors(cache, parts.palette, plane->used), plane->crc_of_zeros};
    for (size_t index = 0; index < parts.colors; index++)
        facts->crc32 ^= multiply(plane->weights[index], load_u32le(parts.palette.data + index * 4));
    return true;
}

/* Sprites of one size come in the same pieces, so a chain of digests serves as one. */
static Digest digest_on(const FactCache *cache, Digest so_far, Bytes piece)
{
    Digest digest = digest_bytes(piece, cache->seed ^ so_far.low);
    digest.high ^= so_far.high;
    return digest;
}

/* Swaps mostly follow their source, so the last plane is kept. */
static bool small_palette_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts)
{
    SmallPlane *plane = &cache->last_plane;
    Digest key = digest_of(cache, sprite_plane(sprite));
    if (!digest_equal(plane->key, key)) {
        PixelReader reader = pixel_reader_open(sprite, READ_INDICES, &cache->allowance);
        Bytes indices = pixel_reader_next(&reader);
        plane->key = reader.left ? (Digest){} : key;
        plane->indices.size = 0;
        buffer_add(&plane->indices, indices);
        memset(plane->used, false, sizeof plane->used);
        for (size_t i = 0; i < indices.size; i++)
            plane->used[indices.data[i]] = true;
        pixel_reader_close(&reader);
    }
    PalettePayload parts;
    if (!plane->indices.size || !sprite_read_palette(&sprite->definition, &parts))
        return false;
    pixels_apply_palette(buffer_bytes(&plane->indices), parts.palette, &cache->rgba);
    *facts = (PixelFacts){count_used_colors(cache, parts.palette, plane->used),
                          libdeflate_crc32(0, cache->rgba.data, cache->rgba.size),
                          digest_on(cache, (Digest){}, buffer_bytes(&cache->rgba))};
    return true;
}

static bool expanded_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts)
{
    PixelReader reader = pixel_reader_open(sprite, READ_RGBA, &cache->allowance);
    ColorSet colors = color_set_new(cache->seed);
    uint32_t crc = 0;
    Digest digest = {};
    for (Bytes rgba; (rgba = pixel_reader_next(&reader)).size;) {
        add_colors(&colors, rgba);
        crc = libdeflate_crc32(crc, rgba.data, rgba.size);
        digest = digest_on(cache, digest, rgba);
    }
    pixel_reader_close(&reader);
    *facts = (PixelFacts){count_colors(&colors), crc, digest};
    return reader.left == 0;
}

static bool work_out_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts)
{
    if (sprite_plane(sprite) && sprite_pixel_count(&sprite->definition) < SMALL_PLANE)
        return small_palette_facts(cache, sprite, facts);
    return sprite->plane ? palette_facts(cache, sprite, facts)
                         : expanded_facts(cache, sprite, facts);
}

static Digest key_of(const FactCache *cache, const Sprite *sprite)
{
    Digest digest = digest_of(cache, sprite);
    if (sprite->plane)
        digest.low ^= digest_of(cache, sprite->plane).low;
    return digest;
}

static RememberedFacts *slot_for(const FactCache *cache, Digest key)
{
    return &cache->facts[key.low % REMEMBERED_FACTS];
}

bool pixel_facts(FactCache *cache, const Sprite *sprite, PixelFacts *facts)
{
    if (!sprite->has_pixels)
        return false;
    Digest key = key_of(cache, sprite);
    RememberedFacts *slot = slot_for(cache, key);
    if (!digest_equal(slot->digest, key)) {
        PixelFacts found;
        if (!work_out_facts(cache, sprite, &found))
            return false;
        *slot = (RememberedFacts){key, found};
    }
    *facts = slot->facts;
    return true;
}

typedef struct {
    FactCache *cache;
    const Sprite *sprite;
    RememberedFacts result;
} Errand;

static void run_errand(void *errands, size_t index, size_t worker)
{
    Errand *errand = (Errand *)errands + index;
    FactCache **own = &errand->cache->crew_caches[worker];
    if (!*own) {
        *own = fact_cache_new((Brake){});
        (*own)->seed = errand->cache->seed;
    }
    if (!work_out_facts(*own, errand->sprite, &errand->result.facts))
        errand->sprite = nullptr;
}

void pixel_facts_prepare(FactCache *cache, const Crew *crew, Sprite *const *sprites, size_t count)
{
    ARRAY(Errand) errands = {};
    uint64_t weight = 0;
    for (size_t i = 0; i < count && !allowance_is_halted(&cache->allowance); i++) {
        const Sprite *sprite = sprites[i];
        if (!sprite->has_pixels || sprite_pixel_count(&sprite->definition) > MOST_CREW_PIXELS)
            continue;
        Digest key = key_of(cache, sprite);
        bool is_new = !digest_equal(slot_for(cache, key)->digest, key);
        FOR_EACH (errand, errands)
            is_new &= !digest_equal(errand->result.digest, key);
        if (is_new)
            PUSH(errands, (Errand){cache, sprite, {key}});
        weight += is_new ? sprite_raw_bytes(&sprite->definition) : 0;
    }
    crew_run(crew, &(CrewTasks){run_errand, errands.items, (uint32_t)errands.count, weight});
    FOR_EACH (errand, errands)
        if (errand->sprite)
            *slot_for(cache, errand->result.digest) = errand->result;
    free(errands.items);
}
