#include "analyzer/savings/encode_trial.h"

#include "analyzer/savings/pixel_trials.h"
#include "dissect/base/limits.h"

enum {
    MOST_INIT_RAW_BYTES = 64 * MIB,
    MOST_INITS_RAW_BYTES = 16 * MIB, /* after which no further one is repacked whole */
    LEAST_CHARGE = 4 * KIB,          /* for a sprite, so that tiny ones are bounded too */
};

typedef struct {
    ARRAY(Sprite *) sprites;
    uint64_t raw_bytes, hash;
} OpenInit;

typedef struct {
    uint64_t key;
    int64_t *savings;
} KnownInit;

void encode_trial_init(EncodeTrial *trial, const RepackOptions *options)
{
    *trial = (EncodeTrial){.options = *options, .inits = TABLE_OF(KnownInit)};
    play_init(&trial->play, options);
    trial->play.may_sample = true;
}

static void clear_init(void *state)
{
    OpenInit *init = state;
    FOR_EACH (sprite, init->sprites)
        sprite_release(*sprite);
    free(init->sprites.items);
    *init = (OpenInit){};
}

static OpenInit *init_of(EncodeTrial *trial, Connection *connection)
{
    static const SlotType type = {sizeof(OpenInit), clear_init};
    return slots_obtain(&connection->sink_states, trial, &type);
}

static void add_alone(EncodeTrial *trial, const Sprite *sprite)
{
    play_add(&trial->play,
             &(Message){sprite->type, .size = sprite->wire_bytes,
                        .undecodable = !sprite->has_pixels, .sprite = sprite->definition});
}

void encode_trial_add(EncodeTrial *trial, Connection *connection, Sprite *sprite, bool is_init)
{
    OpenInit *init = init_of(trial, connection);
    if (!is_init || init->raw_bytes > MOST_INIT_RAW_BYTES) {
        add_alone(trial, sprite);
        return;
    }
    uint64_t traits[] = {payload_digest(sprite).low, sprite->definition.id, sprite->wire_bytes};
    PUSH(init->sprites, sprite_retain(sprite));
    init->hash = hash_bytes(bytes_of(traits, sizeof traits), init->hash);
    init->raw_bytes += GREATER(sprite_raw_bytes(&sprite->definition), LEAST_CHARGE);
}

/* Null past the limit, or once cancelled. */
static const int64_t *repack_whole(EncodeTrial *trial, const OpenInit *init)
{
    KnownInit *known = table_find(&trial->inits, &init->hash);
    if (known)
        return known->savings;
    Repack repack;
    if (trial->raw_bytes > MOST_INITS_RAW_BYTES || init->raw_bytes > MOST_INIT_RAW_BYTES ||
        !repack_sprites((const Sprite *const *)init->sprites.items, init->sprites.count,
                        &trial->options, &repack))
        return nullptr;
    trial->raw_bytes += init->raw_bytes;
    trial->unexamined += repack.unexamined;
    known = table_obtain(&trial->inits, &init->hash, nullptr);
    known->savings = memory_zeroed(repack.count, sizeof *known->savings);
    for (size_t i = 0; i < repack.count; i++)
        known->savings[i] =
            (int64_t)init->sprites.items[i]->wire_bytes - (int64_t)repack.sprites[i].message.size;
    repack_free(&repack);
    return known->savings;
}

void encode_trial_end_init(EncodeTrial *trial, SavingsLedger *ledger, Connection *connection)
{
    OpenInit *init = init_of(trial, connection);
    if (init->sprites.count == 0)
        return;
    const int64_t *savings = repack_whole(trial, init);
    ledger->is_sampled[SAVING_ENCODE] |= !savings;
    for (size_t i = 0; i < init->sprites.count; i++) {
        const Sprite *sprite = init->sprites.items[i];
        if (savings)
            savings_ledger_add(ledger, SAVING_ENCODE,
                               totals_label_index(&ledger->labels, sprite->definition.label),
                               savings[i]);
        else
            add_alone(trial, sprite);
    }
    clear_init(init);
}

bool encode_trial_finish(EncodeTrial *trial, SavingsLedger *ledger)
{
    if (!play_settle(&trial->play))
        return false;
    trial->unexamined += trial->play.unexamined;
    for (size_t i = 0; i < trial->play.groups.count; i++) {
        const PlayGroup *group = table_at(&trial->play.groups, i);
        double saved = (double)group->old_bytes - (double)group->new_bytes;
        double sampled = (double)(group->old_bytes - group->unsampled_bytes);
        Bytes label = play_group_label(group);
        savings_ledger_add(ledger, SAVING_ENCODE, totals_label_index(&ledger->labels, label),
                           llround(saved * (double)group->old_bytes / sampled));
        ledger->is_sampled[SAVING_ENCODE] |= group->unsampled_bytes > 0;
    }
    return true;
}

void encode_trial_free(EncodeTrial *trial)
{
    for (size_t i = 0; i < trial->inits.count; i++)
        free(((KnownInit *)table_at(&trial->inits, i))->savings);
    table_clear(&trial->inits);
    play_free(&trial->play);
}
