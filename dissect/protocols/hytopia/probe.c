#include "dissect/protocols/hytopia/probe.h"

#include "dissect/protocols/hytopia/unzipped.h"
#include "dissect/protocols/hytopia/world_payloads.h"

enum {
    PROBED_BYTES = 64 * KIB,
    PROBED_MESSAGES = 16,
    FRAMED_BYTES = 8 * MIB, /* chance makes no gzip stream this long */
};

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
    Buffer scratch = {};
    HytopiaReader reader = {};
    hytopia_open(&reader, hytopia_unzip(packet->bytes, &scratch, PROBED_BYTES, nullptr).bytes);
    Look look = look_at_messages(&reader, packet);
    buffer_free(&scratch);
    return look;
}

/* Other programs send [number, value] in MessagePack too, so ids alone claim a connection only when
 * several packets agree. */
bool hytopia_probe(const Evidence *evidence)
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

bool hytopia_starts_packet(Bytes head, Direction *)
{
    return pack_starts_array(head);
}

bool hytopia_frames(const Packet *packet)
{
    Buffer scratch = {};
    Unzipped content = hytopia_unzip(packet->bytes, &scratch, FRAMED_BYTES, nullptr);
    HytopiaReader reader;
    hytopia_open(&reader, content.bytes);
    while (hytopia_next(&reader))
        continue;
    buffer_free(&scratch);
    return content.too_large || (!content.error && !reader.unpacker.error);
}
