#include "dissect/protocols/sprite/pixel_checker.h"

#include "dissect/base/limits.h"

enum {
    REMEMBERED_PAYLOADS = 16384,
    WAYS = 4,
    MOST_AHEAD = 128,
    /* The crew cannot be stopped, so it gets what takes a few milliseconds. */
    MOST_AHEAD_BYTES = 16 * MIB,
};

typedef struct {
    Digest digest;
    uint8_t highest_index;
} Remembered;

typedef struct {
    const SpriteDefinition *sprite;
    Remembered result;
    bool is_sound;
} Errand;

struct PixelChecker {
    uint64_t seed;
    Remembered *remembered;
    PixelJudge judge; /* which words the faults, and draws on the allowance */
    Crew crew;
    PixelJudge crew_judges[MOST_WORKERS];
    Errand errands[MOST_AHEAD];
    size_t faults_ahead; /* that the crew found, and that are still to be worded */
};

PixelChecker *pixel_checker_new(Allowance *allowance, Crew crew)
{
    PixelChecker *checker = NEW(PixelChecker);
    checker->seed = hash_random_seed();
    checker->remembered = memory_zeroed(REMEMBERED_PAYLOADS, sizeof(Remembered));
    checker->judge.allowance = allowance;
    checker->crew = crew;
    return checker;
}

void pixel_checker_free(PixelChecker *checker)
{
    free(checker->remembered);
    pixel_judge_free(&checker->judge);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        pixel_judge_free(&checker->crew_judges[i]);
    free(checker);
}

Digest pixel_checker_digest(PixelChecker *checker, const SpriteDefinition *sprite)
{
    Digest digest = digest_bytes(sprite->payload, checker->seed);
    digest.high ^=
        (uint64_t)sprite->encoding << 32 | (uint64_t)sprite->width << 16 | sprite->height;
    return digest;
}

/* The slot that holds the digest, or else a free one nearby, or else any of those. */
static Remembered *slot_for(const PixelChecker *checker, Digest digest)
{
    Remembered *ways = &checker->remembered[digest.low % (REMEMBERED_PAYLOADS / WAYS) * WAYS];
    for (Remembered *slot = ways; slot < ways + WAYS; slot++)
        if (digest_equal(slot->digest, digest) || digest_equal(slot->digest, (Digest){0}))
            return slot;
    return &ways[digest.high % WAYS];
}

static void run_errand(void *context, size_t index, size_t worker)
{
    PixelChecker *checker = context;
    Errand *errand = &checker->errands[index];
    PayloadVerdict verdict;
    pixels_judge(&checker->crew_judges[worker], errand->sprite, &verdict);
    errand->is_sound = verdict.fault == FINDING_NONE;
    errand->result.highest_index = verdict.highest_index;
}

/* What checking it draws on the allowance. Snappy is checked without being expanded. */
static uint64_t inflated_size(const SpriteDefinition *sprite)
{
    if (sprite->encoding == ENCODING_SNAPPY)
        return 0;
    return sprite->encoding == ENCODING_INDEXED ? sprite_pixel_count(sprite)
                                                : sprite_raw_bytes(sprite);
}

static CrewTasks list_errands(PixelChecker *checker, const Message *message, const Message *end)
{
    const Allowance *allowance = checker->judge.allowance;
    uint64_t most = LESSER(allowance ? allowance->left : UINT64_MAX, MOST_AHEAD_BYTES);
    CrewTasks tasks = {run_errand, checker};
    for (; message < end && tasks.count < MOST_AHEAD; message++) {
        const SpriteDefinition *sprite = &message->sprite;
        if (!message_defines_sprite(message) || sprite->encoding > ENCODING_INDEXED ||
            sprite_pixel_count(sprite) == 0)
            continue;
        uint64_t weight = inflated_size(sprite) + sprite->payload.size;
        if (tasks.weight + weight > most || sprite_pixel_count(sprite) > LIMIT_SPRITE_PIXELS)
            break;
        Digest digest = pixel_checker_digest(checker, sprite);
        if (digest_equal(slot_for(checker, digest)->digest, digest))
            continue;
        checker->errands[tasks.count++] = (Errand){sprite, {digest}};
        tasks.weight += weight;
    }
    return tasks;
}

/* What is done, and what it costs, is the same whoever the crew is. */
static void check_ahead(PixelChecker *checker, const Message *first, const Message *end)
{
    if (!allowance_is_open(checker->judge.allowance))
        return;
    CrewTasks tasks = list_errands(checker, first, end);
    if (tasks.count < 2)
        return;
    crew_run(&checker->crew, &tasks);
    for (const Errand *errand = checker->errands; errand < checker->errands + tasks.count;
         errand++) {
        Remembered *slot = slot_for(checker, errand->result.digest);
        checker->faults_ahead += !errand->is_sound;
        if (errand->is_sound) {
            allowance_spend(checker->judge.allowance, inflated_size(errand->sprite));
            *slot = errand->result;
        }
    }
}

void pixel_checker_check(PixelChecker *checker, const Message *definition, const Message *end,
                         Digest digest, PayloadVerdict *verdict)
{
    if (!digest_equal(slot_for(checker, digest)->digest, digest) && checker->faults_ahead == 0)
        check_ahead(checker, definition, end);
    Remembered *slot = slot_for(checker, digest);
    if (digest_equal(slot->digest, digest)) {
        verdict->fault = FINDING_NONE;
        verdict->highest_index = slot->highest_index;
        return;
    }
    pixels_judge(&checker->judge, &definition->sprite, verdict);
    if (verdict->fault == FINDING_NONE)
        *slot = (Remembered){digest, verdict->highest_index};
    else if (checker->faults_ahead)
        checker->faults_ahead--;
}
