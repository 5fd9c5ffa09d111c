/* The rules for 0x02 and 0x03. Play is nearly all objects, so they are read where they lie. */
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/state.h"

typedef struct {
    uint64_t unchanged, rebuilt;
} Repeats;

ALWAYS_INLINE uint16_t id_of(const uint8_t *object)
{
    return load_u16le(object + SPRITE_OBJECT_ID_AT);
}

COLD static void report_unknown_layer(const PacketCheck *check, const uint8_t *object)
{
    uint16_t sprite_id = load_u16le(object + SPRITE_OBJECT_SPRITE_AT);
    const KnownSprite *sprite = id_table_find(&check->tables->sprites, sprite_id, sizeof *sprite);
    Place place = place_in(check->packet, object - check->packet->bytes.data);
    place.sprite = sprite_id;
    place.label = sprite ? bytes_of(sprite->label, sprite->label_size) : NO_BYTES;
    session_report(check->session, FINDING_SPRITE_UNKNOWN_LAYER, place,
                   "object %u (sprite %u %s) is on layer %u, which was never defined",
                   id_of(object), sprite_id, text_quote(place.label).text,
                   object[SPRITE_OBJECT_LAYER_AT]);
}

static bool lacks_layer(const PacketCheck *check, const uint8_t *object)
{
    const SpriteTables *tables = check->tables;
    return !tables->layers[object[SPRITE_OBJECT_LAYER_AT]] && !tables->uncertain &&
           !tables->debug && !check->packet->may_overtake;
}

ALWAYS_INLINE void record_object(KnownObject *known, const uint8_t *object, uint32_t era,
                                 Repeats *repeats)
{
    uint64_t place = load_u64le(object + SPRITE_OBJECT_ID_AT);
    uint32_t look = load_u32le(object + SPRITE_OBJECT_BYTES - sizeof look);
    if (place == known->place && look == known->look) {
        repeats->unchanged += known->era == era;
        repeats->rebuilt += known->era == era - 1;
    }
    *known = (KnownObject){place, look, era};
}

/* Takes known objects on known layers, which is nearly all of play. It calls nothing, so all that
 * it needs stays in registers. Returns where it stopped. */
OUT_OF_LINE static const uint8_t *move_objects(const SpriteTables *tables, const uint8_t *object,
                                               const uint8_t *end, Repeats *sum)
{
    Repeats repeats = *sum;
    IdFinger objects = id_finger(&tables->objects);
    uint32_t era = tables->era;
    for (KnownObject *known; object < end && tables->layers[object[SPRITE_OBJECT_LAYER_AT]] &&
                             (known = id_finger_find(&objects, id_of(object), sizeof *known));
         object += SPRITE_OBJECT_BYTES)
        record_object(known, object, era, &repeats);
    *sum = repeats;
    return object;
}

void check_objects(const PacketCheck *check, Message *first, size_t count)
{
    SpriteTables *tables = check->tables;
    const uint8_t *start = check->packet->bytes.data + first->offset;
    const uint8_t *end = start + messages_size(first, count);
    Repeats repeats = {};
    for (const uint8_t *object = start;
         (object = move_objects(tables, object, end, &repeats)) < end;
         object += SPRITE_OBJECT_BYTES) {
        if (lacks_layer(check, object)) {
            first[first->followers ? 0 : (object - start) / SPRITE_OBJECT_BYTES].faulty = true;
            report_unknown_layer(check, object);
        }
        record_object(id_groups_obtain(&tables->objects, id_of(object), sizeof(KnownObject)),
                      object, tables->era, &repeats);
    }
    if (tables->debug)
        return;
    Waste *waste = &check->session->connection->waste;
    waste->unchanged_object_bytes += repeats.unchanged * SPRITE_OBJECT_BYTES;
    waste->rebuilt_object_bytes += repeats.rebuilt * SPRITE_OBJECT_BYTES;
}

void delete_object(SpriteTables *tables, Message *message)
{
    KnownObject *known = id_groups_find(&tables->objects, message->object.id, sizeof *known);
    if (!known || known->era != tables->era)
        return;
    message->was_present = true;
    message->object.sprite = (uint16_t)(known->look >> 16);
    known->era = ERA_OF_DELETED;
}

bool object_was_placed(const SpriteTables *tables, uint16_t id)
{
    const KnownObject *known = id_groups_find(&tables->objects, id, sizeof *known);
    return known && known->era != ERA_OF_UNKNOWN;
}
