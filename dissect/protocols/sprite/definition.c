/* The rules for 0x01 and 0x08. */
#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/protocols/sprite/pixel_checker.h"
#include "dissect/protocols/sprite/state.h"
#include "dissect/session/shared.h"

static void foresee(void *checker, Bytes packet)
{
    pixel_checker_foresee(checker, packet);
}

static void free_checker(void *state)
{
    pixel_checker_free(((Foresight *)state)->context);
}

/* One serves the whole run, since every viewer is sent the same sprites. */
static PixelChecker *checker_of(Session *session)
{
    static const SlotType type = {sizeof(Foresight), free_checker};
    Dissector *dissector = session->dissector;
    Foresight *foresight = slots_obtain(&dissector->protocol_states, &type, &type);
    if (foresight->context)
        return foresight->context;
    const DissectOptions *options = &dissector->options;
    *foresight = (Foresight){foresee, pixel_checker_new(session_allowance(session), options->crew,
                                                        options->passes_inflated)};
    if (!options->passes_inflated) /* foresight keeps only the verdict */
        conveyor_set_foresight(dissector->conveyor, foresight);
    return foresight->context;
}

void drop_inflated(Session *session)
{
    if (session->dissector->options.passes_inflated)
        pixel_checker_drop_inflated(checker_of(session));
}

typedef struct {
    PlaneState state;
    uint8_t highest_index;
} PlaneFacts;

static const PlaneFacts unknown_plane = {PLANE_UNKNOWN, 0};

COLD static PlaneFacts report(const PacketCheck *check, Message *message, FindingCode code,
                              Phrase why)
{
    const SpriteDefinition *sprite = &message->sprite;
    message->faulty |= finding_kinds[code].severity == SEVERITY_ERROR;
    session_report(check->session, code, place_of_sprite(check, message),
                   "sprite %u %s (%ux%u %s): %s", sprite->id, text_quote(sprite->label).text,
                   sprite->width, sprite->height, encoding_name(sprite->encoding), why.text);
    return unknown_plane;
}

static Phrase name_of(uint16_t id, const KnownSprite *known)
{
    return phrase("%u %s", id, text_quote(bytes_of(known->label, known->label_size)).text);
}

static PlaneFacts check_source(const PacketCheck *check, Message *message,
                               const PalettePayload *parts, const KnownSprite *source)
{
    const SpriteDefinition *sprite = &message->sprite;
    if (source->plane == PLANE_ABSENT)
        return report(check, message, FINDING_SPRITE_SWAP_SOURCE_UNFIT,
                      phrase("expected an indexed source, but %s has no index plane",
                             name_of(parts->source, source).text));
    if ((uint64_t)source->width * source->height != sprite_pixel_count(sprite))
        return report(check, message, FINDING_SPRITE_SWAP_SOURCE_UNFIT,
                      phrase("expected a source of as many pixels, but %s is %ux%u",
                             name_of(parts->source, source).text, source->width, source->height));
    if (source->highest_index >= parts->colors)
        return report(check, message, FINDING_SPRITE_INDEX_OUT_OF_RANGE,
                      phrase("the palette has %zu colours, but source %s uses index %u",
                             parts->colors, name_of(parts->source, source).text,
                             source->highest_index));
    if (source->width != sprite->width)
        report(check, message, FINDING_SPRITE_SWAP_SHAPE,
               phrase("source %s is %ux%u, so its rows will wrap",
                      name_of(parts->source, source).text, source->width, source->height));
    return (PlaneFacts){PLANE_PRESENT, source->highest_index};
}

static PlaneFacts check_swap(const PacketCheck *check, Message *message)
{
    PalettePayload parts;
    if (!sprite_read_palette(&message->sprite, &parts))
        return report(
            check, message, FINDING_SPRITE_PALETTE_TRUNCATED,
            phrase("expected %zu bytes for a source and a palette of %zu, but the payload has %zu",
                   3 + parts.colors * 4, parts.colors, message->sprite.payload.size));
    const SpriteTables *tables = check->tables;
    const KnownSprite *source = id_table_find(&tables->sprites, parts.source, sizeof *source);
    PlaneFacts plane = unknown_plane;
    bool in_doubt = is_perhaps_defined(tables, parts.source) || check->packet->may_overtake;
    if (!source) {
        if (!tables->uncertain && !in_doubt)
            report(check, message, FINDING_SPRITE_SWAP_SOURCE_MISSING,
                   phrase("its source, sprite %u, was never defined", parts.source));
    } else if (source->plane != PLANE_UNKNOWN && source->losses == tables->losses && !in_doubt) {
        plane = check_source(check, message, &parts, source);
    }
    if (parts.rest.size && !message->faulty)
        report(check, message, FINDING_SPRITE_TRAILING_BYTES,
               phrase("the payload goes on for %zu byte%s after the palette", parts.rest.size,
                      plural(parts.rest.size)));
    return plane;
}

static PlaneFacts check_pixels(const PacketCheck *check, Message *message, const Message *end)
{
    const SpriteDefinition *sprite = &message->sprite;
    if (sprite_pixel_count(sprite) == 0)
        return report(check, message, FINDING_SPRITE_ZERO_SIZE,
                      phrase("expected a width and height of at least 1"));
    if (sprite_pixel_count(sprite) > LIMIT_SPRITE_PIXELS)
        return report(check, message, FINDING_SPRITE_TOO_LARGE,
                      phrase("expected at most %d pixels, found %" PRIu64, LIMIT_SPRITE_PIXELS,
                             sprite_pixel_count(sprite)));
    if (sprite->encoding == ENCODING_PIXEL_FREE || sprite->encoding == ENCODING_PICO8)
        return (PlaneFacts){PLANE_ABSENT, 0};
    if (sprite->encoding == ENCODING_SWAP)
        return check_swap(check, message);
    PayloadVerdict verdict;
    pixel_checker_check(checker_of(check->session), message, end, &verdict);
    if (verdict.fault != FINDING_NONE)
        return report(check, message, verdict.fault, verdict.why);
    return (PlaneFacts){sprite->encoding == ENCODING_INDEXED ? PLANE_PRESENT : PLANE_ABSENT,
                        verdict.highest_index};
}

/* Whether that is a fault is known only at the end: the client may yet send Sprites Off. */
static void note_pixel_free(const PacketCheck *check, const Message *message)
{
    SpriteState *state = check->session->state;
    if (check->tables->debug || state->pixel_free_count++ > 0)
        return;
    state->first_pixel_free = place_of_sprite(check, message);
    state->first_pixel_free.label.data = memory_copy(message->sprite.label);
}

static void compare_with_previous(const PacketCheck *check, Message *message,
                                  const KnownSprite *old, KnownSprite *new)
{
    if (old->plane == PLANE_UNDEFINED)
        return;
    if (old->message_hash == new->message_hash && old->losses == new->losses &&
        !check->tables->debug)
        check->session->connection->waste.resent_sprite_bytes += message->size;
    if (old->scope == new->scope && old->label_hash != new->label_hash && !old->collided) {
        new->collided = true;
        report(check, message, FINDING_SPRITE_ID_COLLISION,
               phrase("%s has already defined this id as %s",
                      check->packet->init ? "the init" : "this packet",
                      text_quote(bytes_of(old->label, old->label_size)).text));
    }
}

/* As much of a label as fits, ending between characters. */
static Bytes label_start(Bytes label, size_t most)
{
    size_t size = LESSER(label.size, most);
    while (size > 0 && size < label.size && (label.data[size] & 0xc0) == 0x80)
        size--;
    return bytes_head(label, size);
}

void check_definition(const PacketCheck *check, Message *message, const Message *end)
{
    const SpriteDefinition *sprite = &message->sprite;
    Digest digest = pixel_checker_digest(checker_of(check->session), &message->sprite);
    PlaneFacts plane = check_pixels(check, message, end);
    message->undecodable = plane.state == PLANE_UNKNOWN;
    if (!utf8_is_valid(sprite->label))
        report(check, message, FINDING_SPRITE_LABEL_NOT_UTF8, phrase("expected a label in UTF-8"));
    if (sprite->encoding == ENCODING_PIXEL_FREE)
        note_pixel_free(check, message);

    KnownSprite *old = id_table_obtain(&check->tables->sprites, sprite->id, sizeof *old);
    KnownSprite new = {
        .label_hash = hash_bytes(sprite->label, 0),
        .scope = check->packet->init ? 0 : check->packet->number,
        .losses = check->tables->losses,
        .width = sprite->width,
        .height = sprite->height,
        .plane = plane.state,
        .highest_index = plane.highest_index,
        .collided = old->collided,
    };
    /* A pixel-free 0x08 still has an encoding byte, which the digest does not cover. */
    Bytes header =
        bytes_head(bytes_skip(check->packet->bytes, message->offset), LESSER(message->size, 8));
    new.message_hash = hash_bytes(header, digest.low ^ digest.high ^ new.label_hash);
    Bytes label = label_start(sprite->label, sizeof new.label);
    memcpy(new.label, label.data, label.size);
    new.label_size = (uint8_t)label.size;
    compare_with_previous(check, message, old, &new);
    *old = new;
    if (is_perhaps_defined(check->tables, sprite->id))
        check->tables->perhaps_defined[sprite->id / 8] ^= (uint8_t)(1U << sprite->id % 8);
}
