#include "analyzer/repack/rewrite.h"

#include "analyzer/encode/sprite_messages.h"
#include "analyzer/repack/workers.h"
#include "dissect/base/limits.h"
#include "dissect/codec/decoder.h"
#include "dissect/protocols/sprite/parse.h"

static bool is_raw(const Endpoint *endpoint)
{
    return endpoint->packets.count == 1 && endpoint->packets.items->raw;
}

static void encode_file(Buffer *file, const Endpoint *endpoints, size_t count)
{
    if (count == 1 && is_raw(endpoints))
        buffer_add(file, endpoints->packets.items->bytes);
    else
        baseline_encode(file, endpoints, count);
}

enum {
    /* New art is not worth drawing for a sprite that is less than one part in this many of an init.
     */
    ADVISED_PARTS = 50,
};

typedef struct {
    Bytes stream;
    size_t zlib_size;
} Recompression;

static void recompress(Worker *, void *subject, const RepackOptions *)
{
    Recompression *job = subject;
    Buffer content = {};
    decode_whole(CODEC_ZLIB, &(Bytes){job->stream.data, job->stream.size}, &content,
                 LIMIT_PAYLOAD_BYTES, nullptr);
    job->zlib_size = zlib_default_size(buffer_bytes(&content));
    buffer_free(&content);
}

static bool measure_with_zlib(RepackedInit *init, const RepackOptions *options)
{
    Recompression *jobs = memory_zeroed(init->repack.count + 1, sizeof *jobs);
    Tasks tasks = {};
    for (size_t i = 0; i < init->repack.count; i++) {
        jobs[i].stream = init->repack.sprites[i].stream;
        if (jobs[i].stream.size)
            PUSH(tasks, (Task){recompress, &jobs[i], jobs[i].stream.size});
    }
    bool finished = workers_run(&tasks, options, 1, 1);
    init->zlib_bytes = init->new_bytes;
    for (size_t i = 0; i < init->repack.count; i++)
        init->zlib_bytes += jobs[i].zlib_size - jobs[i].stream.size;
    free(jobs);
    return finished;
}

static void drop_petty_advice(RepackedInit *init)
{
    for (Repacked *sprite = init->repack.sprites;
         sprite < init->repack.sprites + init->repack.count; sprite++) {
        if (sprite->message.size * ADVISED_PARTS < init->new_bytes) {
            free(sprite->advice);
            sprite->advice = nullptr;
        }
    }
}

bool repack_init(const Endpoint *endpoint, const RepackOptions *options, RepackedInit *init,
                 Error *error)
{
    *init = (RepackedInit){.endpoint = endpoint};
    Buffer file = {};
    encode_file(&file, endpoint, 1);
    bool read = inventory_read(&init->old, buffer_bytes(&file), endpoint->protocol, 1, error);
    buffer_free(&file);
    if (!read)
        return false;
    if (!repack_sprites((const Sprite *const *)init->old.sprites.items, init->old.sprites.count,
                        options, &init->repack))
        return fail(error, "interrupted");
    FOR_EACH (packet, endpoint->packets)
        init->old_bytes += packet->bytes.size;
    init->new_bytes = init->old_bytes - init->repack.old_bytes + init->repack.new_bytes;
    drop_petty_advice(init);
    return measure_with_zlib(init, options) || fail(error, "interrupted");
}

void repacked_init_free(RepackedInit *init)
{
    inventory_free(&init->old);
    repack_free(&init->repack);
}

typedef struct {
    const RepackedInit *init;
    size_t next_sprite, largest;
    Buffer open;
    PacketList packets; /* which own their bytes */
} Rewriter;

static void close_packet(Rewriter *writer, Packet packet)
{
    packet.bytes = bytes_of(writer->open.data, writer->open.size);
    if (packet.bytes.size)
        PUSH(writer->packets, packet);
    writer->open = (Buffer){};
}

/* Keeps the packet's boundaries, and adds one only where it would outgrow the largest. */
static void rewrite_packet(Rewriter *writer, const Packet *packet)
{
    const Repack *repack = &writer->init->repack;
    bool old_layout = protocol_repacks_as_another(writer->init->endpoint->protocol);
    SpriteReader reader = sprite_reader(packet->bytes, old_layout ? DIALECT_V0 : DIALECT_V1);
    for (Message message; sprite_read(&reader, &message, 1);) {
        Bytes bytes = bytes_of(packet->bytes.data + message.offset, message.size);
        if (message_defines_sprite(&message) && writer->next_sprite < repack->count) {
            const Repacked *repacked = &repack->sprites[writer->next_sprite++];
            bytes = repacked->kept ? bytes : buffer_bytes(&repacked->message);
        }
        if (!packet->raw && writer->open.size + bytes.size > writer->largest)
            close_packet(writer, *packet);
        buffer_add(&writer->open, bytes);
    }
    close_packet(writer, *packet);
}

static size_t largest_packet(const Endpoint *endpoint)
{
    size_t largest = 0;
    FOR_EACH (packet, endpoint->packets)
        largest = GREATER(largest, packet->bytes.size);
    return largest;
}

static Endpoint rewrite_endpoint(const RepackedInit *init)
{
    Rewriter writer = {.init = init, .largest = largest_packet(init->endpoint)};
    FOR_EACH (packet, init->endpoint->packets)
        rewrite_packet(&writer, packet);
    Endpoint endpoint = *init->endpoint;
    endpoint.packets = writer.packets;
    endpoint.protocol = endpoint.protocol->repacks_as;
    return endpoint;
}

static bool check_endpoint(const RepackedInit *init, const Endpoint *rewritten, Bytes file,
                           uint32_t connection, Error *error)
{
    size_t was = largest_packet(init->endpoint), is = largest_packet(rewritten);
    if (is > was && !is_raw(rewritten))
        return fail(error,
                    "a repacked sprite needs a packet of %zu bytes, but the init's largest has %zu",
                    is, was);
    Inventory new;
    bool same = inventory_read(&new, file, rewritten->protocol, connection, error) &&
                inventory_matches(&init->old, &new, error);
    inventory_free(&new);
    return same;
}

bool rewrite_inits(const RepackedInit *inits, size_t count, Buffer *file, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (inits[i].old.errors)
            return fail(error, "the init is malformed, so it cannot be proved unchanged: %s",
                        inits[i].old.first_error);
    Endpoint *endpoints = memory_zeroed(count, sizeof *endpoints);
    for (size_t i = 0; i < count; i++)
        endpoints[i] = rewrite_endpoint(&inits[i]);
    encode_file(file, endpoints, count);
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same = same &&
               check_endpoint(&inits[i], &endpoints[i], buffer_bytes(file), (uint32_t)i + 1, error);
        FOR_EACH (packet, endpoints[i].packets)
            free((void *)packet->bytes.data);
        free(endpoints[i].packets.items);
    }
    free(endpoints);
    return same;
}
