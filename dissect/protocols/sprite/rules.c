/* The rules for every Sprite message but the definitions of sprites. */
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/state.h"

COLD static void report(const PacketCheck *check, Message *message, FindingCode code, Phrase why)
{
    message->faulty = true;
    session_report(check->session, code, place_in(check->packet, message->offset), "%s", why.text);
}

COLD static void report_unknown_layer(const PacketCheck *check, Message *message)
{
    const Object *object = &message->object;
    const KnownSprite *sprite =
        id_table_find(&check->tables->sprites, object->sprite, sizeof *sprite);
    Place place = place_in(check->packet, message->offset);
    place.sprite = object->sprite;
    place.label = sprite ? bytes_of(sprite->label, sprite->label_size) : NO_BYTES;
    message->faulty = true;
    session_report(check->session, FINDING_SPRITE_UNKNOWN_LAYER, place,
                   "object %u (sprite %u %s) is on layer %u, which was never defined", object->id,
                   object->sprite, text_quote(place.label).text, object->layer);
}

/* Checks the objects that come next, and returns the message after them. */
typedef struct {
    uint64_t unchanged, rebuilt;
} Repeats;

ALWAYS_INLINE void record_object(KnownObject *known, const Object *object, uint32_t era,
                                 Repeats *repeats)
{
    uint64_t place = (uint64_t)(uint16_t)object->x | (uint64_t)(uint16_t)object->y << 16 |
                     (uint64_t)(uint16_t)object->z << 32 | (uint64_t)object->sprite << 48;
    uint64_t stage = (uint64_t)era * LAYER_COUNT + object->layer;
    /* Arithmetic in place of branches: whether an object moved cannot be predicted. */
    uint64_t moved = known->place ^ place, advance = stage - known->stage;
    repeats->unchanged += (moved | advance) == 0;
    repeats->rebuilt += (moved | (advance ^ LAYER_COUNT)) == 0;
    *known = (KnownObject){place, stage};
}

/* Takes known objects on known layers, which is nearly all of play. It calls nothing, so all that
 * it needs stays in registers. Returns the message after them. */
__attribute__((noinline)) static Message *move_objects(const SpriteTables *tables, Message *message,
                                                       const Message *end, Repeats *sum)
{
    const IdTable objects = tables->objects;
    const MessageType *type = sprite_type(SPRITE_DEFINE_OBJECT);
    uint32_t era = tables->era;
    Repeats repeats = *sum;
    for (KnownObject *known;
         message < end && message->type == type && tables->layers[message->object.layer] &&
         (known = id_table_find(&objects, message->object.id, sizeof *known));
         message++)
        record_object(known, &message->object, era, &repeats);
    *sum = repeats;
    return message;
}

/* Checks the objects that come next, and returns the message after them. */
static Message *place_objects(const PacketCheck *check, Message *message, const Message *end)
{
    SpriteTables *tables = check->tables;
    Repeats repeats = {0};
    while ((message = move_objects(tables, message, end, &repeats)) < end &&
           message->type == sprite_type(SPRITE_DEFINE_OBJECT)) {
        const Object *object = &message->object;
        if (!tables->layers[object->layer] && !tables->uncertain && !tables->debug &&
            !check->packet->may_overtake)
            report_unknown_layer(check, message);
        record_object(id_table_obtain(&tables->objects, object->id, sizeof(KnownObject)), object,
                      tables->era, &repeats);
        message++;
    }
    Waste *waste = &check->session->connection->waste;
    waste->unchanged_object_bytes += tables->debug ? 0 : repeats.unchanged * SPRITE_OBJECT_BYTES;
    waste->rebuilt_object_bytes += tables->debug ? 0 : repeats.rebuilt * SPRITE_OBJECT_BYTES;
    return message;
}

static void delete_object(SpriteTables *tables, Message *message)
{
    KnownObject *known = id_table_find(&tables->objects, message->object.id, sizeof *known);
    if (!known || known->stage / LAYER_COUNT != tables->era)
        return;
    known->stage = 0;
    message->was_present = true;
    message->object.sprite = (uint16_t)(known->place >> 48);
}

static void check_layer(const PacketCheck *check, Message *message)
{
    const Layer *layer = &message->layer;
    check->tables->layers[layer->id] = true;
    if (!layer_type_name(layer->type))
        report(check, message, FINDING_SPRITE_BAD_LAYER_TYPE,
               phrase("layer %u: expected a type from 0 to 9, found %u", layer->id, layer->type));
}

static void check_viewport(const PacketCheck *check, Message *message)
{
    const Layer *layer = &message->layer;
    if (layer->width == 0 || layer->height == 0)
        report(check, message, FINDING_SPRITE_ZERO_VIEWPORT,
               phrase("layer %u: expected a viewport of at least 1x1, found %ux%u", layer->id,
                      layer->width, layer->height));
}

static void check_debug_sprites(const PacketCheck *outer, Message *message)
{
    SpriteState *state = outer->session->state;
    if (!state->debug_tables) {
        state->debug_tables = NEW(SpriteTables);
        *state->debug_tables =
            (SpriteTables){.era = FIRST_ERA,
                           .debug = true,
                           .uncertain = !outer->session->from_start &&
                                        outer->session->connection->origin != ORIGIN_FILE};
    }
    PacketCheck check = {outer->session, outer->packet, state->debug_tables};
    SpriteReader reader = sprite_nested_reader(outer->packet->bytes, message);
    for (Message nested; sprite_read(&reader, &nested, 1);) {
        check_alike(&check, &nested, &nested + 1);
        message->faulty |= nested.faulty;
    }
    if (reader.fault != FINDING_NONE) {
        report_framing_fault(&check, reader);
        message->faulty = true;
    }
}

static void check_other(const PacketCheck *check, Message *message, const Message *end)
{
    switch (message->type->code) {
    case SPRITE_DEFINE_SPRITE:
    case SPRITE_DEFINE_ENCODED_SPRITE:
        check_definition(check, message, end);
        break;
    case SPRITE_DELETE_OBJECT:
        delete_object(check->tables, message);
        break;
    case SPRITE_CLEAR_OBJECTS:
        check->tables->era++;
        break;
    case SPRITE_SET_VIEWPORT:
        check_viewport(check, message);
        break;
    case SPRITE_DEFINE_LAYER:
        check_layer(check, message);
        break;
    case SPRITE_MOUSE_BUTTON:
        if (message->numbers[MOUSE_DOWN] > 1)
            report(check, message, FINDING_SPRITE_BAD_BOOLEAN,
                   phrase("mouse button %u: expected 0 or 1 for down, found %u",
                          (unsigned)message->numbers[MOUSE_BUTTON],
                          (unsigned)message->numbers[MOUSE_DOWN]));
        break;
    case SPRITE_DEBUG_SPRITES:
        check_debug_sprites(check, message);
        break;
    case SPRITE_SPRITES_OFF:
        check->session->connection->sprites_off = true;
        break;
    default:
        break;
    }
}

size_t check_alike(const PacketCheck *check, Message *first, const Message *end)
{
    if (first->type == sprite_type(SPRITE_DEFINE_OBJECT))
        return (size_t)(place_objects(check, first, end) - first);
    Message *message = first;
    for (; message < end && message->type == first->type; message++)
        check_other(check, message, end);
    return (size_t)(message - first);
}

/* One fault is to give one finding, so whatever the unread bytes could have defined is not missed
 * later. Anything else still is. */
static void allow_for_unread(SpriteTables *tables, Bytes unread)
{
    for (size_t at = 0; at + 1 < unread.size; at++) {
        bool is_damaged_type = at == 0 && !sprite_is_server_code(unread.data[0]);
        if (unread.data[at] == SPRITE_DEFINE_LAYER || is_damaged_type)
            tables->layers[unread.data[at + 1]] = true;
        if ((unread.data[at] == SPRITE_DEFINE_ENCODED_SPRITE || is_damaged_type) &&
            at + 2 < unread.size) {
            uint16_t id = load_u16le(unread.data + at + 1);
            if (!tables->perhaps_defined)
                tables->perhaps_defined = memory_zeroed(ID_COUNT / 8, 1);
            tables->perhaps_defined[id / 8] |= (uint8_t)(1U << id % 8);
        }
    }
}

void report_framing_fault(const PacketCheck *check, SpriteReader reader)
{
    Bytes rest = bytes_skip(reader.packet, reader.offset);
    Message message;
    Shortfall shortfall = {"", 0, 0};
    sprite_read_fields(&reader, &message, NULL, &shortfall);
    Place place = place_in(check->packet, (int64_t)reader.offset);
    Phrase subject = phrase("%s", message.type->name);
    if (message_defines_sprite(&message) && rest.size >= 3) {
        place.sprite = message.sprite.id;
        subject = phrase("sprite %u", message.sprite.id);
    }
    if (reader.fault == FINDING_SPRITE_UNKNOWN_TYPE)
        session_report(
            check->session, reader.fault, place,
            "expected a message type from %s, found 0x%02x; %zu byte%s of the packet left unread",
            reader.dialect == DIALECT_CLIENT ? "0x81 to 0x87" : "0x01 to 0x08", rest.data[0],
            rest.size, plural(rest.size));
    else if (reader.fault == FINDING_SPRITE_UNKNOWN_ENCODING)
        session_report(check->session, reader.fault, place,
                       "%s: expected an encoding from 0 to 3, found %u", subject.text,
                       rest.data[7]);
    else
        session_report(check->session, reader.fault, place,
                       "%s: expected %zu byte%s for its %s, but the packet has %zu left",
                       subject.text, shortfall.needed, plural(shortfall.needed), shortfall.field,
                       shortfall.left);
    if (reader.dialect != DIALECT_CLIENT)
        allow_for_unread(check->tables, rest);
}
