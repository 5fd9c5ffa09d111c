#include "analyzer/savings/pixel_trials.h"

#include "analyzer/repack/repack.h"
#include "analyzer/savings/crop.h"

enum {
    MOST_PAYLOADS = 1 << 18, /* remembered at once */
};

typedef struct {
    Digest key, pixels;
    uint32_t crop_saving;
} Trial;

typedef struct {
    Digest key;
} SentPixels;

PixelTrials pixel_trials_new()
{
    return (PixelTrials){TABLE_OF(Trial), .pixels_allowed = REPACK_FREE_PIXELS};
}

Digest payload_digest(const Sprite *sprite)
{
    const SpriteDefinition *definition = &sprite->definition;
    Digest digest = shaped_digest(definition->payload, definition, definition->encoding);
    if (sprite->plane)
        digest.low ^= sprite->plane->digest.low;
    return digest;
}

/* Null for one that is faulty or past the limit. */
static const Trial *try_sprite(PixelTrials *trials, const Sprite *sprite)
{
    Digest key = payload_digest(sprite);
    Trial *trial = table_find(&trials->by_payload, &key);
    if (trial)
        return trial;
    const SpriteDefinition *definition = &sprite->definition;
    trials->pixels_allowed += (uint64_t)definition->payload.size * REPACK_PIXELS_PER_BYTE;
    if (sprite_pixel_count(definition) > trials->pixels_allowed) {
        trials->unexamined++;
        return nullptr;
    }
    trials->pixels_allowed -= sprite_pixel_count(definition);
    if (!sprite_decode(sprite, &trials->rgba))
        return nullptr;
    if (trials->by_payload.count == MOST_PAYLOADS)
        table_clear(&trials->by_payload);
    trial = table_obtain(&trials->by_payload, &key, nullptr);
    trial->pixels = shaped_digest(buffer_bytes(&trials->rgba), definition, ENCODING_DEFLATE);
    trial->crop_saving = crop_saving(sprite, buffer_bytes(&trials->rgba));
    return trial;
}

static void clear_sent(void *sent)
{
    table_clear(sent);
}

void pixel_trials_add(PixelTrials *trials, SavingsLedger *ledger, Connection *connection,
                      const Sprite *sprite)
{
    static const SlotType type = {sizeof(Table), clear_sent};
    const Trial *trial = sprite->has_pixels ? try_sprite(trials, sprite) : nullptr;
    if (!trial)
        return;
    Table *sent = slots_obtain(&connection->sink_states, trials, &type);
    if (!sent->entry_size)
        *sent = TABLE_OF(SentPixels);
    bool is_new;
    table_obtain(sent, &trial->pixels, &is_new);
    uint32_t label = totals_label_index(&ledger->labels, sprite->definition.label);
    savings_ledger_add(ledger, SAVING_CROP, label, trial->crop_saving);
    savings_ledger_add(ledger, SAVING_SAME_PIXELS, label, is_new ? 0 : sprite->wire_bytes);
}

void pixel_trials_free(PixelTrials *trials)
{
    table_clear(&trials->by_payload);
    buffer_free(&trials->rgba);
}
