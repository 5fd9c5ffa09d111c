#include "analyzer/input/payload.h"

#include "analyzer/input/pasted.h"
#include "analyzer/input/stranger.h"
#include "dissect/base/limits.h"
#include "dissect/map/reader.h"
#include "dissect/session/detection.h"
#include "dissect/session/session.h"

enum {
    HEAD_BYTES = 4 * KIB,
};

struct Payload {
    const InputOptions *options;
    Dissector *dissector;
    MapReader *map;
    Buffer bytes; /* all of them if `keeps_all`, and else the head */
    bool keeps_all, too_large;
};

static MapOptions map_options(const Payload *payload)
{
    const DissectOptions *dissect = &payload->options->dissect;
    return (MapOptions){.format = dissect->map_format,
                        .tile_codes = dissect->tile_codes,
                        .is_file = true,
                        .allowance = dissector_allowance(payload->dissector)};
}

/* A map streams through in flat memory, so bytes are kept only where they may be something else. */
static bool may_be_packet(Bytes head)
{
    Direction from;
    return protocol_may_start(head, &from) || codec_by_magic(head) != CODEC_NONE ||
           pasted_probe(head);
}

Payload *payload_new(const InputOptions *options, Dissector *dissector, Bytes head)
{
    Payload *payload = NEW(Payload);
    *payload = (Payload){.options = options,
                         .dissector = dissector,
                         .keeps_all = options->dissect.protocol || may_be_packet(head)};
    if (!options->dissect.protocol)
        payload->map = map_reader_new(map_options(payload), CODEC_NONE);
    return payload;
}

void payload_free(Payload *payload)
{
    if (!payload)
        return;
    Map *map = payload->map ? map_reader_finish(payload->map) : nullptr;
    if (map)
        map_release(map);
    buffer_free(&payload->bytes);
    free(payload);
}

bool payload_feed(Payload *payload, Bytes piece)
{
    if (payload->keeps_all && payload->bytes.size + piece.size > LIMIT_PAYLOAD_BYTES) {
        payload->too_large = true;
        return false;
    }
    if (payload->keeps_all || payload->bytes.size < HEAD_BYTES)
        buffer_add(&payload->bytes, piece);
    return (payload->map && map_reader_feed(payload->map, piece)) || payload->keeps_all;
}

static Session *open_session(const Payload *payload)
{
    Session *session =
        session_open(payload->dissector, ORIGIN_FILE, dissector_now(payload->dissector));
    session_end(session, (Ending){END_UNRECORDED});
    return session;
}

static bool read_map(const Payload *payload, Map *map)
{
    if (!map)
        return false;
    Session *session = open_session(payload);
    session_adopt(session, &protocol_map);
    session->connection->traffic[FROM_SERVER] =
        (Traffic){1, map->wire_bytes, map->wire_bytes, map->wire_bytes, map->wire_bytes};
    session_map(session,
                &(Packet){.stamp = dissector_now(payload->dissector), .number = 1, .raw = true},
                map);
    session_close(session);
    return true;
}

static bool read_packet(const Payload *payload, Bytes bytes)
{
    const Protocol *protocol = payload->options->dissect.protocol;
    if (bytes.size == 0 || (!protocol && map_is_legacy_chunks(bytes)))
        return false;
    Direction from = FROM_SERVER;
    if (payload->options->from_client)
        from = FROM_CLIENT;
    else if (!protocol)
        protocol_may_start(bytes, &from);
    Packet packet = {.bytes = bytes,
                     .stamp = dissector_now(payload->dissector),
                     .wire_bytes = bytes.size,
                     .from = from,
                     .raw = true};
    if (!protocol)
        protocol = protocol_detect(&(Evidence){&packet, 1, NO_BYTES, true, true});
    if (!protocol)
        return false;
    Session *session = open_session(payload);
    session_upgrade(session, protocol, packet.stamp.time);
    session->connection->ledger.received += bytes.size;
    session_packet(session, &packet);
    session_close(session);
    return true;
}

static bool read_decoded(const Payload *payload, Bytes bytes)
{
    return (!payload->options->dissect.protocol &&
            read_map(payload, map_read(bytes, map_options(payload)))) ||
           read_packet(payload, bytes);
}

/* Hex is also valid base64, so what it decodes to decides. */
static bool read_pasted(const Payload *payload, Bytes text, Error *error)
{
    Buffer hex = {}, base64 = {};
    Phrase flaw = {""};
    bool is_hex = pasted_decode_hex(text, &hex, &flaw);
    bool read = is_hex && read_decoded(payload, buffer_bytes(&hex));
    bool is_base64 = !read && !flaw.text[0] && pasted_decode_base64(text, &base64);
    read = read || (is_base64 && read_decoded(payload, buffer_bytes(&base64)));
    if (flaw.text[0])
        fail(error, "looks like hex, but %s; copy the packet again", flaw.text);
    else if (is_hex || (is_base64 && !bytes_contain(text_trim(text), " ")))
        fail(error,
             "is %s, but not of a packet or map that can be recognised; if you know its protocol, "
             "name it with --as",
             is_hex ? "hex" : "base64");
    buffer_free(&hex);
    buffer_free(&base64);
    return read;
}

static bool read_plain(const Payload *payload, Bytes bytes, Error *error)
{
    fail(error, "%s", describe_stranger(bytes));
    if (!pasted_probe(bytes))
        return read_packet(payload, bytes);
    return read_pasted(payload, bytes, error) ||
           (payload->options->dissect.protocol && read_packet(payload, bytes));
}

static bool read_wrapped(const Payload *payload, Bytes bytes, Codec codec, Error *error)
{
    const Protocol *forced = payload->options->dissect.protocol;
    if (codec == CODEC_GZIP && (!forced || forced->gzips_packets) && read_packet(payload, bytes))
        return true;
    Buffer inside = {};
    Bytes rest = bytes;
    decode_whole(codec, &rest, &inside, HEAD_BYTES, nullptr);
    bool read = false;
    if (inside.size && !forced && !may_be_packet(buffer_bytes(&inside))) {
        fail(error, "is %s; what it holds %s", codec_name(codec),
             describe_stranger(buffer_bytes(&inside)));
    } else {
        inside.size = 0;
        Allowance *allowance = dissector_allowance(payload->dissector);
        DecodeStatus status = decode_whole(codec, &bytes, &inside, LIMIT_PAYLOAD_BYTES, allowance);
        if (status == DECODE_END || (codec == CODEC_UTF16 && status == DECODE_MORE))
            read = read_plain(payload, buffer_bytes(&inside), error);
        else if (status == DECODE_REFUSED)
            fail(error, "is not read: %s", allowance_refusal(allowance));
        else
            fail(error, "is %s that is corrupt, cut off, or over 1 GiB inside", codec_name(codec));
    }
    buffer_free(&inside);
    return read;
}

bool payload_finish(Payload *payload, Error *error)
{
    if (payload->too_large)
        return fail(error, "is no capture, and is over the limit of 1 GiB for one packet");
    MapReader *reader = payload->map;
    payload->map = nullptr;
    if (reader && read_map(payload, map_reader_finish(reader)))
        return true;
    Bytes bytes = buffer_bytes(&payload->bytes);
    if (!payload->keeps_all)
        return fail(error, "%s", describe_stranger(bytes));
    Codec codec = codec_by_magic(bytes);
    return codec == CODEC_NONE ? read_plain(payload, bytes, error)
                               : read_wrapped(payload, bytes, codec, error);
}
