#include "analyzer/picture/pixel_match.h"

#include "analyzer/picture/pixel_reader.h"
#include "dissect/protocols/sprite/parse.h"

enum {
    INDICES = 256,
    WORD_BITS = 64,
    MOST_PAIRINGS = 512,
    /* Below this, expanding two sprites is cheaper than pairing their planes. */
    SMALL_PLANE = 4096,
    /* The crew cannot be stopped, so it gets this much at a time. */
    MOST_CREW_PIXELS = 1 << 21,
};

/* Which indices of two planes meet at some pixel. With it, comparing two palettes compares every
 * pixel, so a thousand swaps of one huge sprite cost one pass over it. */
typedef struct {
    struct {
        Digest a, b;
    } key;
    uint64_t meet[INDICES][INDICES / WORD_BITS];
} Pairing;

PixelMatcher pixel_matcher_new(Allowance *allowance)
{
    return (PixelMatcher){allowance, TABLE_OF(Pairing)};
}

void pixel_matcher_free(PixelMatcher *matcher)
{
    table_clear(&matcher->pairings);
}

static void note_meetings(Pairing *pairing, Bytes a, Bytes b)
{
    for (size_t i = 0; i < a.size; i++) {
        uint64_t *word = &pairing->meet[a.data[i]][b.data[i] / WORD_BITS];
        uint64_t bit = UINT64_C(1) << b.data[i] % WORD_BITS;
        if (!(*word & bit)) /* a store for each pixel would wait for the last */
            *word |= bit;
    }
}

/* Reads both sprites in step. With a `pairing` it fills that, and else it compares their RGBA. */
static PixelMatch read_both(Allowance *allowance, const Sprite *a, const Sprite *b,
                            Pairing *pairing)
{
    PixelForm form = pairing ? READ_INDICES : READ_RGBA;
    PixelReader left = pixel_reader_open(a, form, allowance);
    PixelReader right = pixel_reader_open(b, form, allowance);
    PixelMatch match = PIXELS_SAME;
    while (match == PIXELS_SAME && left.left) {
        Bytes first = pixel_reader_next(&left), second = pixel_reader_next(&right);
        if (!first.size || !second.size)
            match = PIXELS_UNKNOWN;
        else if (pairing)
            note_meetings(pairing, first, second);
        else if (!bytes_equal(first, second))
            match = PIXELS_DIFFER;
    }
    pixel_reader_close(&left);
    pixel_reader_close(&right);
    return match;
}

/* Null if the allowance does not cover it. */
static const Pairing *pairing_of(PixelMatcher *matcher, const Sprite *a, const Sprite *b)
{
    Digest key[2] = {sprite_plane(a)->digest, sprite_plane(b)->digest};
    Pairing *pairing = table_find(&matcher->pairings, key);
    if (pairing)
        return pairing;
    if (matcher->pairings.count == MOST_PAIRINGS)
        table_clear(&matcher->pairings);
    pairing = table_obtain(&matcher->pairings, key, nullptr);
    if (read_both(matcher->allowance, a, b, pairing) == PIXELS_SAME)
        return pairing;
    table_remove(&matcher->pairings, key);
    return nullptr;
}

static PixelMatch match_palettes(const Pairing *pairing, const Sprite *a, const Sprite *b)
{
    PalettePayload left, right;
    if (!pairing || !sprite_read_palette(&a->definition, &left) ||
        !sprite_read_palette(&b->definition, &right))
        return PIXELS_UNKNOWN;
    for (size_t i = 0; i < INDICES; i++) {
        Bytes color = bytes_head(bytes_skip(left.palette, i * 4), 4);
        for (size_t word = 0; word < INDICES / WORD_BITS; word++) {
            for (uint64_t bits = pairing->meet[i][word]; bits; bits &= bits - 1) {
                size_t other = word * WORD_BITS + (size_t)__builtin_ctzll(bits);
                if (!bytes_equal(color, bytes_head(bytes_skip(right.palette, other * 4), 4)))
                    return PIXELS_DIFFER;
            }
        }
    }
    return PIXELS_SAME;
}

static bool is_sent_the_same(const Sprite *a, const Sprite *b)
{
    if (a->definition.encoding != b->definition.encoding ||
        !bytes_equal(a->definition.payload, b->definition.payload))
        return false;
    if (a->plane && b->plane)
        return digest_equal(a->plane->digest, b->plane->digest);
    return a->plane == b->plane;
}

/* Returns whether that can be told without their pixels. */
static bool match_unread(const Sprite *a, const Sprite *b, PixelMatch *match)
{
    bool same_size =
        a->definition.width == b->definition.width && a->definition.height == b->definition.height;
    *match = same_size && is_sent_the_same(a, b) ? PIXELS_SAME : PIXELS_DIFFER;
    return *match == PIXELS_SAME || !same_size || !a->has_pixels || !b->has_pixels;
}

static bool is_worth_pairing(const Sprite *a, const Sprite *b)
{
    return sprite_plane(a) && sprite_plane(b) && sprite_pixel_count(&a->definition) >= SMALL_PLANE;
}

PixelMatch pixel_match(PixelMatcher *matcher, const Sprite *a, const Sprite *b)
{
    PixelMatch match;
    if (match_unread(a, b, &match))
        return match;
    if (is_worth_pairing(a, b))
        return match_palettes(pairing_of(matcher, a, b), a, b);
    return read_both(matcher->allowance, a, b, nullptr);
}

PixelMatch pixel_match_by_facts(PixelMatcher *matcher, const Sprite *a, const PixelFacts *of_a,
                                const Sprite *b, const PixelFacts *of_b)
{
    PixelMatch match;
    if (match_unread(a, b, &match))
        return match;
    if (of_a->colors && of_b->colors && of_a->crc32 != of_b->crc32)
        return PIXELS_DIFFER;
    if (digest_equal(of_a->digest, (Digest){}) || digest_equal(of_b->digest, (Digest){}))
        return pixel_match(matcher, a, b);
    return digest_equal(of_a->digest, of_b->digest) ? PIXELS_SAME : PIXELS_DIFFER;
}

typedef struct {
    ARRAY(SpritePair *) pairs;
    uint64_t pixels;
} SharedPairs;

static void match_shared(void *context, size_t index, size_t)
{
    SpritePair *pair = ((SharedPairs *)context)->pairs.items[index];
    pair->match = read_both(nullptr, pair->a, pair->b, nullptr);
}

static void share_out(SharedPairs *shared, const Crew *crew)
{
    crew_run(crew,
             &(CrewTasks){match_shared, shared, (uint32_t)shared->pairs.count, 8 * shared->pixels});
    shared->pairs.count = shared->pixels = 0;
}

void pixel_match_all(PixelMatcher *matcher, const Crew *crew, SpritePair *pairs, size_t count)
{
    SharedPairs shared = {};
    for (SpritePair *pair = pairs; pair < pairs + count; pair++) {
        uint64_t pixels = sprite_pixel_count(&pair->a->definition);
        if (match_unread(pair->a, pair->b, &pair->match))
            continue;
        if (pixels > MOST_CREW_PIXELS || is_worth_pairing(pair->a, pair->b) ||
            !allowance_is_open(matcher->allowance)) {
            pair->match = pixel_match(matcher, pair->a, pair->b);
            continue;
        }
        allowance_spend(matcher->allowance, 2 * sprite_raw_bytes(&pair->a->definition));
        PUSH(shared.pairs, pair);
        shared.pixels += pixels;
        if (shared.pixels >= MOST_CREW_PIXELS)
            share_out(&shared, crew);
    }
    share_out(&shared, crew);
    free(shared.pairs.items);
}
