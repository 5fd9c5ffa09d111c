#include "analyzer/repack/repack.h"

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/repack/model.h"
#include "dissect/protocols/sprite/parse.h"

/* Adds the palette that draws a slot from `plane`, which is its own or its family's. */
static void add_palette(Buffer *out, const SpriteSlot *slot, const Plane *plane)
{
    const Plane *own = slot_plane(slot);
    uint32_t colors[MOST_COLORS], entries[MOST_COLORS] = {};
    slot_palette(slot, colors);
    for (size_t i = 0; i < plane->colors; i++)
        entries[plane->packing.order[i]] = colors[plane == own ? i : own->from_family[i]];
    buffer_add_byte(out, (uint8_t)(plane->packing.entries - 1));
    buffer_add(out, bytes_of(entries, plane->packing.entries * sizeof *entries));
}

static Encoding add_payload(Buffer *out, const Job *job, const SpriteSlot *slot)
{
    const Artwork *picture = slot->picture;
    if (slot->choice == CHOICE_PAYLOAD) {
        buffer_add(out, buffer_bytes(&picture->twin->payload));
        return picture->twin->encoding;
    }
    const Plane *plane = slot->choice == CHOICE_INDEXED ? picture->plane : picture->plane->family;
    if (slot->choice == CHOICE_SWAP) {
        buffer_add_le(out, job->slots.items[slot->source].sprite->definition.id, 2);
        add_palette(out, slot, plane);
        return ENCODING_SWAP;
    }
    add_palette(out, slot, plane);
    buffer_add(out, buffer_bytes(&plane->packing.stream));
    return ENCODING_INDEXED;
}

/* A payload ends with its stream, and only the label follows. */
static Bytes stream_in(Bytes message, const SpriteDefinition *sprite)
{
    PalettePayload parts = {.rest =
                                sprite->encoding == ENCODING_DEFLATE ? sprite->payload : NO_BYTES};
    if (sprite->encoding == ENCODING_INDEXED)
        sprite_read_palette(sprite, &parts);
    size_t end = message.size - sprite->label.size - sizeof(uint16_t);
    return bytes_skip(bytes_head(message, end), end - parts.rest.size);
}

static Repacked repack_slot(const Job *job, const SpriteSlot *slot)
{
    const Sprite *old = slot->sprite;
    Message message = {.type = old->type, .sprite = old->definition};
    Buffer payload = {};
    if (slot->choice != CHOICE_KEEP) {
        message.sprite.encoding = add_payload(&payload, job, slot);
        message.sprite.payload = buffer_bytes(&payload);
        message.type = sprite_definition_type(message.sprite.encoding);
    }
    PalettePayload parts;
    bool swaps =
        message.sprite.encoding == ENCODING_SWAP && sprite_read_palette(&message.sprite, &parts);
    Repacked repacked = {
        .encoding = message.sprite.encoding,
        .source = swaps ? parts.source : -1,
        .kept = message.type == old->type && message.sprite.encoding == old->definition.encoding &&
                bytes_equal(message.sprite.payload, old->definition.payload),
    };
    encode_message(&repacked.message, &message);
    repacked.stream =
        repacked.kept ? NO_BYTES : stream_in(buffer_bytes(&repacked.message), &message.sprite);
    explain_slot(job, slot, &repacked);
    buffer_free(&payload);
    return repacked;
}

static Repack collect(const Job *job)
{
    Repack result = {.sprites = memory_zeroed(job->slots.count + 1, sizeof(Repacked))};
    FOR_EACH (slot, job->slots) {
        Repacked *repacked = &result.sprites[result.count++];
        *repacked = repack_slot(job, slot);
        result.old_bytes += slot->sprite->wire_bytes;
        result.new_bytes += repacked->message.size;
        result.unexamined += slot->picture && !slot->picture->examined;
    }
    return result;
}

/* The plan is greedy, so it can lose to an input whose swaps were chosen with more care. The old
 * layout cannot be mixed with the new, so it is converted whatever that costs. */
static bool input_is_better(const Job *job, const Repack *result)
{
    FOR_EACH (slot, job->slots)
        if (slot->sprite->definition.encoding == ENCODING_PICO8)
            return false;
    return result->new_bytes > result->old_bytes;
}

static Repack conclude(Job *job)
{
    plan_job(job);
    Repack result = collect(job);
    if (!input_is_better(job, &result))
        return result;
    repack_free(&result);
    FOR_EACH (slot, job->slots)
        slot->choice = CHOICE_KEEP;
    return collect(job);
}

bool repack_sprites(const Sprite *const *sprites, size_t count, const RepackOptions *options,
                    Repack *result)
{
    Job job = {.options = options};
    bool finished = survey_sprites(&job, sprites, count);
    if (finished) {
        if (!options->no_swaps)
            gather_families(&job);
        plan_job(&job);
        finished = squeeze_job(&job);
    }
    *result = finished ? conclude(&job) : (Repack){};
    job_free(&job);
    return finished;
}

void repack_free(Repack *result)
{
    for (size_t i = 0; i < result->count; i++) {
        buffer_free(&result->sprites[i].message);
        free(result->sprites[i].reason);
        free(result->sprites[i].advice);
    }
    free(result->sprites);
    *result = (Repack){};
}
