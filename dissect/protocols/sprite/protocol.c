#include "dissect/protocols/sprite/protocol.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/protocols/sprite/probe.h"
#include "dissect/protocols/sprite/state.h"

enum {
    /* Messages are parsed, checked and passed on in batches that stay in the first-level cache. */
    BATCH = 128,
    /* What a batch takes, in bytes that could be inflated meanwhile. */
    BATCH_COST = 8 * BATCH,
};

static Dialect dialect_of(const Packet *packet, Dialect server)
{
    return packet->from == FROM_CLIENT ? DIALECT_CLIENT : server;
}

static Dialect session_dialect(const Session *session, const Packet *packet)
{
    return dialect_of(packet, session->connection->protocol == &protocol_sprite_v0 ? DIALECT_V0
                                                                                   : DIALECT_V1);
}

static SpriteState *state_of(Session *session)
{
    if (!session->state) {
        SpriteState *state = session->state = NEW(SpriteState);
        state->tables.era = FIRST_ERA;
        state->tables.uncertain = session->connection->missing;
    }
    return session->state;
}

static bool is_stray_screen(const Packet *packet, Dialect dialect)
{
    return packet->bytes.size == SCREEN_BYTES && packet->from == FROM_SERVER && !packet->raw &&
           !sprite_frames(packet->bytes, dialect);
}

/* A packet may hold a billion messages, so it is paid for as it goes. */
static bool pay_for_batch(Session *session)
{
    allowance_spend(session_allowance(session), BATCH_COST);
    return allowance_is_open(session_allowance(session));
}

static InitRole init_role(Session *session, const Packet *packet)
{
    Dialect dialect = session_dialect(session, packet);
    if (is_stray_screen(packet, dialect))
        return ROLE_NONE;
    const SpriteTables *tables = &state_of(session)->tables;
    SpriteReader reader = sprite_reader(packet->bytes, dialect);
    IdTable counted = {};
    uint64_t new_sprite_bytes = 0;
    bool places = false, places_again = false, only_defines = true;
    for (Message message;
         sprite_read(&reader, &message, 1) && (reader.count % BATCH || pay_for_batch(session));) {
        only_defines &= message_defines_sprite(&message);
        if (message.type->code == SPRITE_DEFINE_OBJECT) {
            places = true;
            places_again |= object_was_placed(tables, message.object.id);
        } else if (message_defines_sprite(&message)) {
            const KnownSprite *known =
                id_table_find(&tables->sprites, message.sprite.id, sizeof *known);
            bool *seen = id_table_obtain(&counted, message.sprite.id, sizeof *seen);
            new_sprite_bytes +=
                *seen || (known && known->plane != PLANE_UNDEFINED) ? 0 : message.size;
            *seen = true;
        }
    }
    id_table_clear(&counted);
    if (!session->connection->init.may_end)
        return places ? ROLE_WHOLE : ROLE_PART;
    uint64_t needed = only_defines ? 1 : INIT_CONTINUATION_BYTES;
    return !places_again && new_sprite_bytes >= needed ? ROLE_WHOLE : ROLE_PLAY;
}

/* A small packet is play unless it is all definitions. */
static bool was_play(const Loss *loss)
{
    if (loss->size >= INIT_CONTINUATION_BYTES)
        return false;
    SpriteReader reader = sprite_reader(loss->head, DIALECT_V1);
    Message message;
    while (sprite_read(&reader, &message, 1))
        if (!message_defines_sprite(&message))
            return true;
    return reader.fault == FINDING_SPRITE_TRUNCATED && !message_defines_sprite(&message);
}

static void forget(Session *session, Direction from)
{
    SpriteState *state = state_of(session);
    SpriteTables *tables = from == FROM_SERVER ? &state->tables : state->debug_tables;
    if (!tables)
        return;
    tables->uncertain = true;
    tables->losses++;
    tables->era += 2; /* no object is current, and none is the last one cleared */
}

static bool may_read_on(Session *session, const Packet *packet, size_t offset)
{
    if (pay_for_batch(session))
        return true;
    session_report_refusal(session, place_in(packet, (int64_t)offset), "the rest of the packet");
    forget(session, packet->from);
    return false;
}

static void dissect(Session *session, const Packet *packet)
{
    if (packet->text)
        protocol_websocket.dissect(session, packet);
    if (!packet_is_telling(packet))
        return;
    SpriteReader reader = sprite_reader(packet->bytes, session_dialect(session, packet));
    if (is_stray_screen(packet, reader.dialect)) {
        session_report(session, FINDING_SPRITE_STRAY_SCREEN_FRAME, place_in(packet, 0),
                       "expected Sprite v1 messages, found the 8192 bytes of a Bitscreen frame");
        return;
    }
    if (packet->bytes.size > PROXY_PACKET_BYTES && !packet->raw)
        session_report(session, FINDING_SPRITE_PACKET_OVER_1MIB, place_in(packet, 0),
                       "a packet of %zu bytes; hosted proxies close with code 1009 above %d",
                       packet->bytes.size, PROXY_PACKET_BYTES);
    PacketCheck check = {session, packet, &state_of(session)->tables};
    Message batch[BATCH];
    bool makes_runs = sink_takes_runs(session->sink);
    size_t whole_batches = 0;
    do {
        size_t count = (makes_runs ? sprite_read_runs : sprite_read)(&reader, batch, BATCH);
        for (size_t first = 0, alike; first < count; first += alike) {
            alike = check_alike(&check, batch + first, batch + count);
            session_tally(session, packet, batch + first, alike);
        }
        session_pass_messages(session, packet, batch, count);
        drop_inflated(session);
    } while (reader.count == ++whole_batches * BATCH &&
             may_read_on(session, packet, reader.offset));
    if (reader.fault != FINDING_NONE)
        report_framing_fault(&check, reader);
}

static void clear_tables(SpriteTables *tables)
{
    id_table_clear(&tables->sprites);
    id_groups_clear(&tables->objects);
    free(tables->perhaps_defined);
}

static void close_session(Session *session)
{
    SpriteState *state = session->state;
    Place first = state->first_pixel_free;
    if (state->pixel_free_count && session->from_start && !session->connection->sprites_off)
        session_report(session, FINDING_SPRITE_PIXELS_MISSING, first,
                       "sprite %d %s has no pixels, but the client never sent Sprites Off (%" PRIu64
                       " such in all)",
                       first.sprite, text_quote(first.label).text, state->pixel_free_count);
    free((void *)first.label.data);
    clear_tables(&state->tables);
    if (state->debug_tables)
        clear_tables(state->debug_tables);
    free(state->debug_tables);
    free(state);
}

static void walk(const Packet *packet, Dialect dialect, MessageVisitor *visit, void *context)
{
    if (packet->text)
        protocol_websocket.walk(packet, visit, context);
    if (packet->text || is_stray_screen(packet, dialect))
        return;
    SpriteReader reader = sprite_reader(packet->bytes, dialect);
    Message batch[BATCH];
    for (size_t count = BATCH; count == BATCH;) {
        count = sprite_read(&reader, batch, BATCH);
        for (size_t i = 0; i < count; i++)
            visit(context, &batch[i]);
    }
}

static Bytes describe(const Packet *packet, Dialect dialect, uint32_t offset, Fields *fields,
                      Buffer *scratch)
{
    if (packet->text || is_stray_screen(packet, dialect))
        return protocol_websocket.describe(packet, offset, fields, scratch);
    SpriteReader reader = sprite_reader(packet->bytes, dialect);
    reader.offset = offset;
    Message message;
    if (sprite_read_fields(&reader, &message, fields, nullptr) &&
        message.type->code == SPRITE_DEBUG_SPRITES) {
        reader = sprite_nested_reader(packet->bytes, &message);
        fields->depth++;
        while (sprite_read_fields(&reader, &message, fields, nullptr))
            continue;
        fields->depth--;
    }
    return packet->bytes;
}

static bool starts_packet(Bytes head, Direction *from)
{
    if (!sprite_is_client_code(head.data[0]))
        return sprite_is_server_code(head.data[0]);
    *from = FROM_CLIENT;
    return true;
}

static bool frames_v1(const Packet *packet)
{
    return sprite_frames(packet->bytes, dialect_of(packet, DIALECT_V1));
}

static void walk_v1(const Packet *packet, MessageVisitor *visit, void *context)
{
    walk(packet, dialect_of(packet, DIALECT_V1), visit, context);
}

static Bytes describe_v1(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    return describe(packet, dialect_of(packet, DIALECT_V1), offset, fields, scratch);
}

const Protocol protocol_sprite_v1 = {
    .name = "sprite-v1",
    .messages = &sprite_messages,
    .game = true,
    .has_sprites = true,
    .has_scene = true,
    .has_mutants = true,
    .has_proxy_limit = true,
    .walks_from_anywhere = true,
    .repacks_as = &protocol_sprite_v1,
    .probe = probe_sprite_v1,
    .probe_turn = 3, /* it takes whatever is left on a path that it knows */
    .knows_path = sprite_path_is_known,
    .starts_packet = starts_packet,
    .frames = frames_v1,
    .init_role = init_role,
    .was_play = was_play,
    .dissect = dissect,
    .forget = forget,
    .close = close_session,
    .walk = walk_v1,
    .describe = describe_v1,
};

static bool frames_v0(const Packet *packet)
{
    return sprite_frames(packet->bytes, dialect_of(packet, DIALECT_V0));
}

static void walk_v0(const Packet *packet, MessageVisitor *visit, void *context)
{
    walk(packet, dialect_of(packet, DIALECT_V0), visit, context);
}

static Bytes describe_v0(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    return describe(packet, dialect_of(packet, DIALECT_V0), offset, fields, scratch);
}

const Protocol protocol_sprite_v0 = {
    .name = "sprite-v0",
    .messages = &sprite_messages,
    .game = true,
    .has_sprites = true,
    .has_scene = true,
    .walks_from_anywhere = true,
    .repacks_as = &protocol_sprite_v1,
    .probe = probe_sprite_v0,
    .probe_turn = 1,
    .starts_packet = starts_packet,
    .frames = frames_v0,
    .init_role = init_role,
    .was_play = was_play,
    .dissect = dissect,
    .forget = forget,
    .close = close_session,
    .walk = walk_v0,
    .describe = describe_v0,
};
