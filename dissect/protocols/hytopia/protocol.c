#include "dissect/protocols/hytopia/protocol.h"

#include "dissect/base/limits.h"
#include "dissect/codec/decoder.h"
#include "dissect/map/hytopia/builder.h"
#include "dissect/protocols/hytopia/fields.h"
#include "dissect/protocols/hytopia/world_payloads.h"
#include "dissect/session/session.h"

enum {
    PROBED_BYTES = 64 * KIB,
    PROBED_MESSAGES = 16,
    FRAMED_BYTES = 8 * MIB, /* chance makes no gzip stream this long */
    /* A few bytes of gzip can hold millions of faulty messages. */
    MOST_FAULTY_MESSAGES = 16,
};

/* A packet's MessagePack. */
typedef struct {
    Bytes bytes;
    bool gzipped, too_large, refused;
    const char *error; /* of gzip */
} Unzipped;

typedef struct {
    BlockNames *names;
    bool lost_names; /* some block types may not have been seen */
    /* While the init is open a packet is read twice, and inflated once. */
    uint64_t packet;
    Unzipped content;
    Buffer inflated;
} Hytopia;

static Unzipped content_of(Bytes packet, Buffer *scratch, size_t limit, Allowance *allowance)
{
    if (codec_by_magic(packet) != CODEC_GZIP)
        return (Unzipped){packet};
    scratch->size = 0;
    DecodeStatus status = decode_whole(CODEC_GZIP, &packet, scratch, limit + 1, allowance);
    Unzipped content = {buffer_bytes(scratch), .gzipped = true, .too_large = scratch->size > limit,
                        .refused = status == DECODE_REFUSED};
    if (status == DECODE_CORRUPT)
        content.error = "is corrupt";
    else if (status == DECODE_MORE)
        content.error = "is cut short";
    else if (status != DECODE_END || packet.size)
        content.error = "has bytes after its end";
    return content;
}

static Hytopia *state_of(Session *session)
{
    if (!session->state) {
        Hytopia *state = session->state = NEW(Hytopia);
        state->lost_names = session->connection->missing;
    }
    return session->state;
}

static Unzipped session_content(Session *session, const Packet *packet)
{
    Hytopia *state = state_of(session);
    if (state->packet != packet->number)
        state->content = content_of(packet->bytes, &state->inflated, LIMIT_PAYLOAD_BYTES,
                                    session_allowance(session));
    state->packet = packet->number;
    return state->content;
}

typedef enum {
    LOOKS_FOREIGN,
    LOOKS_POSSIBLE, /* whole, and all its ids are Hytopia's */
    LOOKS_LIKELY,   /* and it has a list with a tick */
    LOOKS_CERTAIN,
} Look;

static Look look_at_messages(HytopiaReader *reader, const Packet *packet)
{
    Look look = LOOKS_FOREIGN;
    PackValue payload;
    for (int i = 0; i < PROBED_MESSAGES && hytopia_begin(reader, &payload); i++) {
        const MessageType *type = reader->message.type;
        Unpacker ahead = reader->unpacker;
        bool is_list = payload.type == PACK_ARRAY && hytopia_type_is_sent(type, FROM_SERVER);
        if (packet->from == FROM_SERVER && wire_is_distinctive(&ahead, type->code, payload))
            return LOOKS_CERTAIN;
        if (packet->raw && is_list)
            return LOOKS_CERTAIN;
        if (packet->raw ? type == hytopia_unknown : !hytopia_type_is_sent(type, packet->from))
            return LOOKS_FOREIGN;
        unpack_skip(&reader->unpacker, payload, reader->depth);
        hytopia_end(reader);
        if (is_list && reader->message.numbers[HYTOPIA_HAS_TICK])
            look = LOOKS_LIKELY;
        else
            look = GREATER(look, LOOKS_POSSIBLE);
    }
    return reader->unpacker.error ? LOOKS_FOREIGN : look;
}

static Look look_at(const Packet *packet)
{
    Buffer scratch = {0};
    HytopiaReader reader = {0};
    hytopia_open(&reader, content_of(packet->bytes, &scratch, PROBED_BYTES, NULL).bytes);
    Look look = look_at_messages(&reader, packet);
    buffer_free(&scratch);
    return look;
}

/* Other programs send [number, value] in MessagePack too, so ids alone claim a connection only when
 * several packets agree. */
static bool probe(const Evidence *evidence)
{
    size_t foreign = 0, possible = 0, likely = 0;
    size_t first = evidence->enough || !evidence->count ? 0 : evidence->count - 1;
    for (size_t i = first; i < evidence->count; i++) {
        Packet packet = evidence->packets[i];
        packet.raw = evidence->raw;
        if (!packet_is_telling(&packet))
            continue;
        Look look = look_at(&packet);
        if (look == LOOKS_CERTAIN)
            return true;
        foreign += look == LOOKS_FOREIGN;
        possible += look == LOOKS_POSSIBLE;
        likely += look == LOOKS_LIKELY;
    }
    return !foreign && (evidence->raw ? possible > 0 : evidence->enough && likely >= 2);
}

static bool starts_packet(Bytes head, Direction *from)
{
    (void)from;
    return pack_starts_array(head);
}

static bool frames(const Packet *packet)
{
    Buffer scratch = {0};
    Unzipped content = content_of(packet->bytes, &scratch, FRAMED_BYTES, NULL);
    HytopiaReader reader;
    hytopia_open(&reader, content.bytes);
    while (hytopia_next(&reader))
        continue;
    buffer_free(&scratch);
    return content.too_large || (!content.error && !reader.unpacker.error);
}

static InitRole init_role(Session *session, const Packet *packet)
{
    HytopiaReader reader;
    hytopia_open(&reader, session_content(session, packet).bytes);
    reader.unpacker.allowance = session_allowance(session);
    while (reader.message.type->code != HYTOPIA_CHUNKS && hytopia_next(&reader))
        continue;
    return reader.message.type->code == HYTOPIA_CHUNKS ? ROLE_LAST : ROLE_PART;
}

/* The reading of one packet. Its maps wait for its end, as block types may follow them. */
typedef struct {
    Session *session;
    const Packet *packet;
    HytopiaReader reader;
    Map *next; /* takes the next payload's faults and chunks */
    ARRAY(Map *) maps;
    unsigned faulty_messages;
    bool told_of_error;
} Pass;

static void report_faults(Pass *pass, const Map *faults)
{
    Place place = place_in(pass->packet, pass->reader.message.offset);

    FOR_EACH (fault, faults->faults)
        session_report(pass->session, fault->code, place, "%s%s", fault->text,
                       fault->count > 1 ? phrase(" (and %" PRIu64 " more)", fault->count - 1).text
                                        : "");
}

/* Returns whether it gave `pass->next` the cells of a chunk. */
static bool read_payload(Pass *pass, PackValue payload)
{
    HytopiaReader *reader = &pass->reader;
    uint32_t id = reader->message.type->code;
    if (id != HYTOPIA_CHUNKS && id != HYTOPIA_BLOCKS && id != HYTOPIA_BLOCK_TYPES) {
        unpack_skip(&reader->unpacker, payload, reader->depth);
        return false;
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

static void end_message(Pass *pass, bool has_cells)
{
    Message *message = &pass->reader.message;
    Map *map = pass->next;
    message->faulty = map && map_has_errors(map);
    if (map && has_cells) {
        map->offset = message->offset;
        map->wire_bytes = message->size;
        PUSH(pass->maps, map);
        pass->next = NULL;
    } else if (map && (map->faults.count || map->voxels.chunks.count)) {
        bool is_new = map->over_limit || (message->faulty && !pass->told_of_error);
        if (map->faults.count && (pass->faulty_messages++ < MOST_FAULTY_MESSAGES || is_new))
            report_faults(pass, map);
        pass->told_of_error |= message->faulty;
        map_release(map);
        pass->next = NULL;
    }
    session_messages(pass->session, pass->packet, message, 1);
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
    if ((map->names = state->names))
        map->names->references++;
    if (!state->lost_names)
        build_finish(map);
    session_map(pass->session, pass->packet, map);
}

static void read_messages(Session *session, const Packet *packet, const Unzipped *content)
{
    Pass pass = {session, packet};
    hytopia_open(&pass.reader, content->bytes);
    pass.reader.unpacker.allowance = session_allowance(session);
    for (PackValue payload; hytopia_begin(&pass.reader, &payload);) {
        bool has_cells = read_payload(&pass, payload);
        if (hytopia_end(&pass.reader))
            end_message(&pass, has_cells);
    }
    if (pass.reader.unpacker.error) {
        Map *faults = map_new(NULL);
        wire_fault_syntax(&pass.reader.unpacker, faults);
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
    Unzipped content = session_content(session, packet);
    Hytopia *state = state_of(session);

    state->lost_names |= content.too_large || content.error;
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
    buffer_free(&state->inflated);
    free(state);
}

static void walk(const Packet *packet, MessageVisitor *visit, void *context)
{
    if (packet->text) {
        protocol_websocket.walk(packet, visit, context);
        return;
    }
    Buffer scratch = {0};
    Unzipped content = content_of(packet->bytes, &scratch, LIMIT_PAYLOAD_BYTES, NULL);
    HytopiaReader reader;
    hytopia_open(&reader, content.bytes);
    while (!content.error && !content.too_large && hytopia_next(&reader))
        visit(context, &reader.message);
    buffer_free(&scratch);
}

static Bytes describe(const Packet *packet, uint32_t offset, Fields *fields, Buffer *scratch)
{
    Unzipped content = content_of(packet->bytes, scratch, LIMIT_PAYLOAD_BYTES, NULL);
    if (packet->text || content.error || content.too_large)
        return protocol_websocket.describe(packet, offset, fields, scratch);
    hytopia_list_fields(content.bytes, offset, fields);
    return content.bytes;
}

const Protocol protocol_hytopia = {
    .name = "hytopia",
    .messages = &hytopia_messages,
    .game = true,
    .gzips_packets = true,
    .probe = probe,
    .starts_packet = starts_packet,
    .frames = frames,
    .init_role = init_role,
    .dissect = dissect,
    .forget = forget,
    .close = close_session,
    .walk = walk,
    .describe = describe,
};
