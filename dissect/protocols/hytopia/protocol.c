#include "dissect/protocols/hytopia/protocol.h"

#include "dissect/base/limits.h"
#include "dissect/codec/decoder.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/protocols/hytopia/fields.h"
#include "dissect/protocols/hytopia/key_checks.h"
#include "dissect/protocols/hytopia/masking.h"
#include "dissect/protocols/hytopia/probe.h"
#include "dissect/protocols/hytopia/unzipped.h"
#include "dissect/protocols/hytopia/world_edits.h"
#include "dissect/protocols/hytopia/world_payloads.h"
#include "dissect/session/session.h"

enum {

    /* A few bytes of gzip can hold millions of faulty messages. */
    MOST_FAULTY_MESSAGES = 16,
};

typedef struct {
    BlockNames *names;
    bool lost_names;  /* some block types may not have been seen */
    Unzipped content; /* of the packet in hand */
    Buffer inflated, masked;
    Tree tree; /* of the payload in hand */
} Hytopia;

static Hytopia *state_of(Session *session)
{
    if (!session->state) {
        Hytopia *state = session->state = NEW(Hytopia);
        state->lost_names = session->connection->missing;
    }
    return session->state;
}

static void prepare(Session *session, Packet *packet)
{
    Hytopia *state = state_of(session);
    if (!packet_is_telling(packet))
        return;
    state->content = hytopia_unzip(packet->bytes, &state->inflated, LIMIT_PAYLOAD_BYTES,
                                   session_allowance(session));
    packet->inflated_bytes = (uint32_t)state->content.bytes.size;
    if (!state->content.gzipped)
        return;
    packet->compression |= COMPRESSED_BY_GZIP;
    if (hytopia_unzipped_is_whole(&state->content) &&
        hytopia_mask_gzip(session, packet->bytes, &state->inflated, &state->masked))
        packet->bytes = buffer_bytes(&state->masked);
}

static InitRole init_role(Session *session, const Packet *)
{
    HytopiaReader reader;
    hytopia_open(&reader, state_of(session)->content.bytes);
    reader.unpacker.allowance = session_allowance(session);
    while (reader.message.type->code != HYTOPIA_CHUNKS && hytopia_next(&reader))
        continue;
    return reader.message.type->code == HYTOPIA_CHUNKS ? ROLE_LAST : ROLE_PART;
}

/* The reading of one packet. Its maps wait for its end, as block types may follow them. */
typedef struct {
    Session *session;
    const Packet *packet;
    HytopiaReader *reader;
    Map *next; /* takes the next payload's faults and chunks */
    ARRAY(Map *) maps;
    unsigned faulty_messages;
    bool told_of_error;
    bool has_tree;
} Pass;

static void report_faults(Pass *pass, const Map *faults)
{
    Place place = place_in(pass->packet, pass->reader->message.offset);

    FOR_EACH (fault, faults->faults)
        session_report(pass->session, fault->code, place, "%s%s", fault->text,
                       fault->count > 1 ? phrase(" (and %" PRIu64 " more)", fault->count - 1).text
                                        : "");
}

/* Returns whether it gave `pass->next` the cells of a chunk. */
static bool read_payload(Pass *pass, PackValue payload)
{
    HytopiaReader *reader = pass->reader;
    uint32_t id = reader->message.type->code;
    bool is_about_blocks =
        id == HYTOPIA_CHUNKS || id == HYTOPIA_BLOCKS || id == HYTOPIA_BLOCK_TYPES;
    pass->has_tree = !is_about_blocks || sink_wants_payloads(pass->session->sink);
    Tree *tree = &state_of(pass->session)->tree;
    if (!is_about_blocks) {
        hytopia_read_payload(reader, tree);
        return false;
    }
    if (pass->has_tree) {
        HytopiaReader copy = *reader;
        hytopia_read_payload(&copy, tree);
        pass->has_tree = !copy.unpacker.error;
    }
    if (!pass->next)
        pass->next = map_new(&format_wire);
    if (id == HYTOPIA_CHUNKS)
        return wire_read_chunks(&reader->unpacker, payload, reader->depth, pass->next);
    if (id == HYTOPIA_BLOCKS)
        wire_read_blocks(&reader->unpacker, payload, reader->depth, pass->next);
    else
        wire_read_block_types(&reader->unpacker, payload, reader->depth, pass->next,
                              &state_of(pass->session)->names);
    return false;
}

/* Returns whether it is sound. */
static bool check_fields(Pass *pass, const Tree *tree)
{
    const Message *message = &pass->reader->message;
    const KeyRule *rule = message->type->payload;
    bool has_rules = rule && rule->value != MUST_BE_ANYTHING;
    KeyFault fault;
    if (has_rules && tree->is_cut)
        session_report(
            pass->session, FINDING_LIMIT_PAYLOAD, place_in(pass->packet, message->offset),
            "%s has over %d values, which are not checked", message->type->name, LIMIT_JSON_NODES);
    if (message->numbers[HYTOPIA_TICK] < 0)
        fault = (KeyFault){.what = phrase("its tick is %" PRId64 ", and may not be negative",
                                          message->numbers[HYTOPIA_TICK])};
    else if (!has_rules || tree->is_cut || payload_is_sound(tree, rule, &fault))
        return true;
    if (pass->faulty_messages++ < MOST_FAULTY_MESSAGES || !pass->told_of_error)
        session_report(pass->session, FINDING_HYTOPIA_BAD_FIELD,
                       place_in(pass->packet, message->offset), "%s%s: %s", message->type->name,
                       fault.way.text, fault.what.text);
    pass->told_of_error = true;
    return false;
}

static MessagePayload payload_of(const Message *message, const Tree *tree)
{
    return (MessagePayload){bytes_of_text(message->type->name), message->type->payload, tree,
                            .message_offset = message->offset};
}

static void end_message(Pass *pass, bool has_cells)
{
    Message *message = &pass->reader->message;
    Map *map = pass->next;
    message->faulty = map && map_has_errors(map);
    if (map && has_cells) {
        map->offset = message->offset;
        map->wire_bytes = message->size;
        PUSH(pass->maps, map);
        pass->next = nullptr;
    } else if (map && (map->faults.count || map->voxels.chunks.count)) {
        bool is_new = map->over_limit || (message->faulty && !pass->told_of_error);
        if (map->faults.count && (pass->faulty_messages++ < MOST_FAULTY_MESSAGES || is_new))
            report_faults(pass, map);
        pass->told_of_error |= message->faulty;
        map_release(map);
        pass->next = nullptr;
    }
    const Tree *tree = &state_of(pass->session)->tree;
    message->faulty |= !check_fields(pass, tree);
    session_message(pass->session, pass->packet, message);
    if (pass->has_tree && !tree->is_cut) {
        MessagePayload payload = payload_of(message, tree);
        session_payload(pass->session, pass->packet, &payload);
    }
}

/* Gzip covers the whole packet, so a map is given its share of it. */
static void deliver_map(Pass *pass, Map *map, const Unzipped *content)
{
    Hytopia *state = state_of(pass->session);
    uint64_t size = map->wire_bytes;
    if (content->gzipped) {
        uint64_t share = size * pass->packet->bytes.size / GREATER(content->bytes.size, 1);
        map->wire_bytes = GREATER(share, 1);
        PUSH(map->layers, (MapLayer){codec_name(CODEC_GZIP), map->wire_bytes});
    }
    PUSH(map->layers, (MapLayer){"MessagePack", size});
    if (state->lost_names)
        build_finish(map);
    map->names = state->names;
    if (map->names)
        map->names->references++;
    if (!state->lost_names)
        build_finish(map);
    session_map(pass->session, pass->packet, map);
}

static void read_messages(Session *session, const Packet *packet, const Unzipped *content)
{
    HytopiaReader reader;
    Pass pass = {session, packet, &reader};
    hytopia_open(&reader, content->bytes);
    reader.unpacker.allowance = session_allowance(session);
    for (PackValue payload; hytopia_begin(&reader, &payload);) {
        bool has_cells = read_payload(&pass, payload);
        if (hytopia_end(&reader))
            end_message(&pass, has_cells);
    }
    if (reader.unpacker.error) {
        Map *faults = map_new(nullptr);
        wire_fault_syntax(&reader.unpacker, faults);
        report_faults(&pass, faults);
        map_release(faults);
        state_of(session)->lost_names = true;
    }
    FOR_EACH (map, pass.maps)
        deliver_map(&pass, *map, content);
    free(pass.maps.items);
    map_release(pass.next);
}

static void dissect(Session *session, const Packet *packet)
{
    if (packet->text)
        protocol_websocket.dissect(session, packet);
    if (!packet_is_telling(packet))
        return;
    Hytopia *state = state_of(session);
    Unzipped content = state->content;

    state->lost_names |= !hytopia_unzipped_is_whole(&content);
    if (content.refused)
        session_report_refusal(session, place_in(packet, 0), "the gzipped packet");
    else if (content.too_large)
        session_report(session, FINDING_LIMIT_PAYLOAD, place_in(packet, 0),
                       "the packet inflates to over 1 GiB, and is not read");
    else if (content.error)
        session_report(session, FINDING_HYTOPIA_BAD_PACKET, place_in(packet, 0),
                       "the gzip stream of the packet %s", content.error);
    else
        read_messages(session, packet, &content);
    buffer_reset(&state->inflated);
}

static void forget(Session *session, Direction from)
{
    state_of(session)->lost_names |= from == FROM_SERVER;
}

static void close_session(Session *session)
{
    Hytopia *state = session->state;
    block_names_release(state->names);
    tree_free(&state->tree);
    buffer_free(&state->inflated);
    buffer_free(&state->masked);
    free(state);
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    if (packet->text) {
        protocol_websocket.walk(packet, visit, context);
        return;
    }
    Buffer scratch = {};
    Unzipped content = hytopia_unzip(packet->bytes, &scratch, LIMIT_PAYLOAD_BYTES, nullptr);
    HytopiaReader reader;
    hytopia_open(&reader, content.bytes);
    while (hytopia_unzipped_is_whole(&content) && hytopia_next(&reader))
        visit(context, &reader.message);
    buffer_free(&scratch);
}

static void walk_payloads(const Packet *packet, PayloadVisitor *visit, void *context)
{
    if (!packet_is_telling(packet))
        return;
    Buffer scratch = {};
    Tree tree = {};
    Unzipped content = hytopia_unzip(packet->bytes, &scratch, LIMIT_PAYLOAD_BYTES, nullptr);
    HytopiaReader reader;
    hytopia_open(&reader, content.bytes);
    for (PackValue start; hytopia_unzipped_is_whole(&content) && hytopia_begin(&reader, &start);) {
        hytopia_read_payload(&reader, &tree);
        MessagePayload payload = payload_of(&reader.message, &tree);
        if (hytopia_end(&reader) && !tree.is_cut)
            visit(context, &payload);
    }
    tree_free(&tree);
    buffer_free(&scratch);
}

static Bytes describe(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    Unzipped content = hytopia_unzip(packet->bytes, scratch, LIMIT_PAYLOAD_BYTES, nullptr);
    if (packet->text || !hytopia_unzipped_is_whole(&content))
        return protocol_websocket.describe(packet, offset, fields, scratch);
    hytopia_list_fields(content.bytes, offset, fields);
    return content.bytes;
}

const Protocol protocol_hytopia = {
    .name = "hytopia",
    .messages = &hytopia_messages,
    .game = true,
    .gzips_packets = true,
    .probe = hytopia_probe,
    .starts_packet = hytopia_starts_packet,
    .frames = hytopia_frames,
    .hide_secrets = hytopia_hide_secrets,
    .prepare = prepare,
    .init_role = init_role,
    .dissect = dissect,
    .forget = forget,
    .close = close_session,
    .walk = walk,
    .walk_payloads = walk_payloads,
    .edit_world = hytopia_edit_world,
    .describe = describe,
};
