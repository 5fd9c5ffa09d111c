/* The rules for every Sprite message but those that define sprites and objects. */
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/state.h"

COLD static void report(const PacketCheck *check, Message *message, FindingCode code, Phrase why)
{
    message->faulty = true;
    session_report(check->session, code, place_in(check->packet, message->offset), "%s", why.text);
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
    size_t count = 1;
    while (first + count < end && first[count].type == first->type)
        count++;
    if (message_places_object(first))
        check_objects(check, first, count);
    else
        for (size_t i = 0; i < count; i++)
            check_other(check, first + i, end);
    return count;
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
    sprite_read_fields(&reader, &message, nullptr, &shortfall);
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
