/* make-island-game STEM [TICKS SHEEP]: writes STEM.pcap and STEM.keys, a visit to the island over
 * WebTransport. Sheep walk in circles, and the player builds a tower. */
#include <math.h>
#include <stdio.h>

#include "analyzer/encode/map.h"
#include "analyzer/encode/pack.h"
#include "analyzer/os/files.h"
#include "dissect/codec/msgpack.h"
#include "samples/island.h"
#include "samples/webtransport_writer.h"

static constexpr Nanos START = 1767268800 * SECOND;

enum {
    ISLAND_EDGE = 32,
    TICKS_A_SECOND = 30,
    USUAL_TICKS = 90,
    USUAL_SHEEP = 5,
    MOST_DATAGRAM_BYTES = 1200,

    ID_INPUT = 1,
    ID_BLOCKS = 34,
    ID_ENTITIES = 38,
};

typedef struct {
    QuicWriter quic;
    Buffer packet;
    uint32_t tick, sheep;
} Visit;

static void add_integer_to(Visit *visit, int64_t value)
{
    pack_add_integer(&visit->packet, value, true);
}

static void begin_message(Visit *visit, int id, size_t items)
{
    visit->packet.size = 0;
    pack_add_array(&visit->packet, 1);
    pack_add_array(&visit->packet, 3);
    add_integer_to(visit, id);
    pack_add_array(&visit->packet, items);
}

static void send_message(Visit *visit, bool may_be_lost)
{
    add_integer_to(visit, visit->tick);
    if (may_be_lost && visit->packet.size <= MOST_DATAGRAM_BYTES)
        webtransport_writer_datagram(&visit->quic, FROM_SERVER, buffer_bytes(&visit->packet));
    else
        webtransport_writer_reliable(&visit->quic, FROM_SERVER, buffer_bytes(&visit->packet));
}

/* Rounded, so that every maths library gives the same sample. */
static void add_reals(Buffer *out, const double *values, size_t count)
{
    pack_add_array(out, count);
    for (size_t i = 0; i < count; i++)
        pack_add_real(out, round(values[i] * 1e4) / 1e4);
}

static void add_pose(Visit *visit, uint32_t sheep)
{
    double angle = sheep + visit->tick / 40.0, radius = 3 + sheep % 9;
    add_integer_to(visit, sheep + 1);
    add_reals(&visit->packet, (double[]){radius * cos(angle), 9.5, radius * sin(angle)}, 3);
    add_reals(&visit->packet, (double[]){0, sin(angle / 2), 0, cos(angle / 2)}, 4);
}

static void send_sheep(Visit *visit, bool spawns)
{
    PackShape shape = {spawns ? "i p r n m t" : "i p r", FIRST_RECORD_ID};
    begin_message(visit, ID_ENTITIES, visit->sheep);
    for (uint32_t sheep = 0; sheep < visit->sheep; sheep++) {
        pack_add_record(&visit->packet, &shape);
        add_pose(visit, sheep);
        if (!spawns)
            continue;
        pack_add_text(&visit->packet, LITERAL("sheep"));
        pack_add_text(&visit->packet, LITERAL("models/sheep.gltf"));
        pack_add_undefined(&visit->packet);
    }
    send_message(visit, !spawns);
}

static void send_tower_block(Visit *visit)
{
    begin_message(visit, ID_BLOCKS, 1);
    pack_add_record(&visit->packet, &(PackShape){"i c", FIRST_RECORD_ID});
    add_integer_to(visit, 1);
    pack_add_array(&visit->packet, 3);
    add_integer_to(visit, 8);
    add_integer_to(visit, 10 + visit->tick / TICKS_A_SECOND % 20);
    add_integer_to(visit, -8);
    send_message(visit, false);
}

static void send_input(Visit *visit)
{
    visit->packet.size = 0;
    pack_add_array(&visit->packet, 2);
    add_integer_to(visit, ID_INPUT);
    pack_add_record(&visit->packet, &(PackShape){"w cy", FIRST_RECORD_ID});
    pack_add_flag(&visit->packet, visit->tick % 20 < 10);
    pack_add_real(&visit->packet, visit->tick / 50.0);
    webtransport_writer_datagram(&visit->quic, FROM_CLIENT, buffer_bytes(&visit->packet));
}

static void play(Visit *visit, uint32_t ticks)
{
    Map *island = island_new(ISLAND_EDGE, false);
    quic_writer_connect(&visit->quic);
    h3_writer_start(&visit->quic);
    webtransport_writer_open(&visit->quic, "/?sessionToken=not-a-real-secret");
    encode_map(&visit->packet, island, &format_wire,
               (MapStyle){.codec = CODEC_GZIP, .records = true});
    webtransport_writer_reliable(&visit->quic, FROM_SERVER, buffer_bytes(&visit->packet));
    map_release(island);
    for (visit->tick = 1; visit->tick <= ticks; visit->tick++) {
        visit->quic.now = START + visit->tick * SECOND / TICKS_A_SECOND;
        send_sheep(visit, visit->tick == 1);
        if (visit->tick % TICKS_A_SECOND == 0)
            send_tower_block(visit);
        if (visit->tick % 2 == 0)
            quic_writer_frames(&visit->quic, FROM_CLIENT, NO_BYTES); /* only acknowledges */
        if (visit->tick % 5 == 0)
            send_input(visit);
    }
    quic_writer_close(&visit->quic, FROM_CLIENT);
}

static bool write_beside(const char *stem, const char *suffix, const Buffer *content, Error *error)
{
    Buffer path = {};
    buffer_printf(&path, "%s%s", stem, suffix);
    bool written = file_write(buffer_text(&path), buffer_bytes(content), error);
    buffer_free(&path);
    return written;
}

int main(int count, char **arguments)
{
    const uint8_t loopback[] = {127, 0, 0, 1};
    Buffer pcap = {};
    Visit visit = {{.sockets = {socket_of_ipv4(loopback, 8080), socket_of_ipv4(loopback, 50001)},
                    .ids = {LITERAL("an-isle!"), NO_BYTES},
                    .emit = emit_udp_pcap_record,
                    .context = &pcap,
                    .now = START,
                    .suite = 0x1301,
                    .seed = 0x15},
                   .sheep =
                       count == 4 ? (uint32_t)strtoul(arguments[3], nullptr, 10) : USUAL_SHEEP};
    encode_pcap_header(&pcap, LINK_RAW);
    play(&visit, count == 4 ? (uint32_t)strtoul(arguments[2], nullptr, 10) : USUAL_TICKS);
    Error error = {"usage: make-island-game STEM [TICKS SHEEP]"};
    bool written = (count == 2 || count == 4) &&
                   write_beside(arguments[1], ".pcap", &pcap, &error) &&
                   write_beside(arguments[1], ".keys", &visit.quic.keylog, &error);
    if (!written)
        fprintf(stderr, "make-island-game: %s\n", error.text);
    quic_writer_free(&visit.quic);
    buffer_free(&visit.packet);
    buffer_free(&pcap);
    return written ? 0 : 2;
}
