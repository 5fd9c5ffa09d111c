#include "dissect/protocols/sprite/pixel_checker.h"

#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/sound_payloads.h"

enum {
    MOST_AHEAD = 128,
    /* Work ahead cannot be stopped, so it is what takes a few milliseconds. */
    MOST_AHEAD_BYTES = 16 * MIB,
    SMALLEST_FORESEEN_PACKET = 512,
    KEPT_BYTES = 4 * MIB,
};

typedef struct {
    SpriteDefinition *sprite;
    SoundPayload payload;
    uint8_t *room; /* for what it inflates to, or null */
    bool is_sound;
} Errand;

struct PixelChecker {
    uint64_t seed;
    /* What is checked has been paid for. Foresight depends on timing, so it has a cache of its own,
     * and the allowance is spent alike in every run. */
    SoundPayloads checked, foreseen;
    PixelJudge judge; /* which words the faults, and draws on the allowance */
    Crew crew;
    PixelJudge crew_judges[MOST_WORKERS], foresight_judge;
    Errand errands[MOST_AHEAD];
    size_t faults_ahead; /* that the crew found, and that are still to be worded */
    uint8_t *kept;       /* what the sprites of this batch inflated to; null if nobody wants it */
    size_t kept_size;
};

PixelChecker *pixel_checker_new(Allowance *allowance, Crew crew, bool keeps_inflated)
{
    PixelChecker *checker = NEW(PixelChecker);
    checker->seed = hash_random_seed();
    sound_payloads_init(&checker->checked);
    sound_payloads_init(&checker->foreseen);
    checker->judge.allowance = allowance;
    checker->crew = crew;
    checker->kept = keeps_inflated ? memory_resize(nullptr, KEPT_BYTES, 1) : nullptr;
    return checker;
}

void pixel_checker_free(PixelChecker *checker)
{
    sound_payloads_free(&checker->checked);
    sound_payloads_free(&checker->foreseen);
    free(checker->kept);
    pixel_judge_free(&checker->judge);
    pixel_judge_free(&checker->foresight_judge);
    for (size_t i = 0; i < MOST_WORKERS; i++)
        pixel_judge_free(&checker->crew_judges[i]);
    free(checker);
}

Digest pixel_checker_digest(const PixelChecker *checker, SpriteDefinition *sprite)
{
    if (!digest_equal(sprite->digest, (Digest){}))
        return sprite->digest;
    Digest digest = digest_bytes(sprite->payload, checker->seed);
    digest.high ^=
        (uint64_t)sprite->encoding << 32 | (uint64_t)sprite->width << 16 | sprite->height;
    return sprite->digest = digest;
}

static bool judge_quietly(PixelJudge *judge, const SpriteDefinition *sprite, SoundPayload *payload)
{
    PayloadVerdict verdict;
    pixels_judge(judge, sprite, &verdict);
    payload->highest_index = verdict.highest_index;
    return verdict.fault == FINDING_NONE;
}

static uint64_t weight_of(const SpriteDefinition *sprite)
{
    return sprite_inflated_bytes(sprite) + sprite->payload.size;
}

static bool has_stream_to_check(const Message *message)
{
    const SpriteDefinition *sprite = &message->sprite;
    return message_defines_sprite(message) && sprite->encoding <= ENCODING_INDEXED &&
           sprite_pixel_count(sprite) > 0 && sprite_pixel_count(sprite) <= LIMIT_SPRITE_PIXELS;
}

/* Returns what it weighed, which is nothing if it was known or is more than `most`. */
static uint64_t foresee_sprite(PixelChecker *checker, SpriteDefinition *sprite, uint64_t most)
{
    SoundPayload payload = {pixel_checker_digest(checker, sprite)};
    if (weight_of(sprite) > most || sound_payloads_find(&checker->checked, &payload) ||
        sound_payloads_find(&checker->foreseen, &payload))
        return 0;
    if (judge_quietly(&checker->foresight_judge, sprite, &payload))
        sound_payloads_add(&checker->foreseen, payload);
    return weight_of(sprite);
}

void pixel_checker_foresee(PixelChecker *checker, Bytes packet)
{
    if (packet.size < SMALLEST_FORESEEN_PACKET)
        return;
    SpriteReader reader = sprite_reader(packet, DIALECT_V1);
    uint64_t left = MOST_AHEAD_BYTES;
    Message batch[MOST_AHEAD];
    for (size_t count; (count = sprite_read_runs(&reader, batch, MOST_AHEAD));)
        for (size_t i = 0; i < count; i++)
            if (has_stream_to_check(&batch[i]))
                left -= foresee_sprite(checker, &batch[i].sprite, left);
}

void pixel_checker_drop_inflated(PixelChecker *checker)
{
    checker->kept_size = 0;
}

static uint8_t *room_for(PixelChecker *checker, uint64_t size)
{
    if (!checker->kept || size == 0 || size >= JUDGED_AT_ONCE ||
        checker->kept_size + size > KEPT_BYTES)
        return nullptr;
    checker->kept_size += (size_t)size;
    return checker->kept + checker->kept_size - size;
}

static void run_errand(void *context, size_t index, size_t worker)
{
    PixelChecker *checker = context;
    Errand *errand = &checker->errands[index];
    PixelJudge *judge = &checker->crew_judges[worker];
    errand->is_sound = sound_payloads_find(&checker->foreseen, &errand->payload);
    if (errand->is_sound)
        return;
    errand->is_sound = judge_quietly(judge, errand->sprite, &errand->payload);
    if (errand->is_sound && errand->room)
        errand->sprite->inflated = memcpy(errand->room, judge->scratch.data, judge->scratch.size);
}

static int longest_first(const void *a, const void *b)
{
    const SpriteDefinition *left = ((const Errand *)a)->sprite,
                           *right = ((const Errand *)b)->sprite;
    return weight_of(left) != weight_of(right) ? ORDER(weight_of(right), weight_of(left))
                                               : ORDER(left, right);
}

static CrewTasks list_errands(PixelChecker *checker, Message *first, const Message *end)
{
    const Allowance *allowance = checker->judge.allowance;
    uint64_t most = LESSER(allowance ? allowance->left : UINT64_MAX, MOST_AHEAD_BYTES);
    CrewTasks tasks = {run_errand, checker};
    for (Message *message = first; message < end && tasks.count < MOST_AHEAD; message++) {
        SpriteDefinition *sprite = &message->sprite;
        if (!has_stream_to_check(message))
            continue;
        if (tasks.weight + weight_of(sprite) > most)
            break;
        SoundPayload payload = {pixel_checker_digest(checker, sprite)};
        if (sound_payloads_find(&checker->checked, &payload))
            continue;
        checker->errands[tasks.count++] =
            (Errand){sprite, payload, room_for(checker, sprite_inflated_bytes(sprite))};
        tasks.weight += weight_of(sprite);
    }
    qsort(checker->errands, tasks.count, sizeof(Errand), longest_first);
    return tasks;
}

/* What is done, and what it costs, is the same whoever the crew is. */
static void check_ahead(PixelChecker *checker, Message *first, const Message *end)
{
    if (!allowance_is_open(checker->judge.allowance))
        return;
    CrewTasks tasks = list_errands(checker, first, end);
    crew_run(&checker->crew, &tasks);
    for (const Errand *errand = checker->errands; errand < checker->errands + tasks.count;
         errand++) {
        checker->faults_ahead += !errand->is_sound;
        if (errand->is_sound) {
            allowance_spend(checker->judge.allowance, sprite_inflated_bytes(errand->sprite));
            sound_payloads_add(&checker->checked, errand->payload);
        }
    }
}

void pixel_checker_check(PixelChecker *checker, Message *definition, const Message *end,
                         PayloadVerdict *verdict)
{
    SoundPayload payload = {pixel_checker_digest(checker, &definition->sprite)};
    bool is_sound = sound_payloads_find(&checker->checked, &payload);
    if (!is_sound && checker->faults_ahead == 0) {
        check_ahead(checker, definition, end);
        is_sound = sound_payloads_find(&checker->checked, &payload);
    }
    if (is_sound) {
        verdict->fault = FINDING_NONE;
        verdict->highest_index = payload.highest_index;
        return;
    }
    pixels_judge(&checker->judge, &definition->sprite, verdict);
    if (verdict->fault == FINDING_NONE)
        sound_payloads_add(&checker->checked, (SoundPayload){payload.key, verdict->highest_index});
    else if (checker->faults_ahead)
        checker->faults_ahead--;
}
