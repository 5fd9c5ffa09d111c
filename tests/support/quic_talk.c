#include "tests/support/quic_talk.h"

#include "tests/support/game.h"
#include "tests/support/tls_talk.h"

static void keep(void *context, const UdpDatagram *udp)
{
    QuicTalk *talk = context;
    PUSH(talk->datagrams, *udp);
    LAST(talk->datagrams).payload = JOIN(udp->payload);
}

static void release(void *context)
{
    QuicTalk *talk = context;
    quic_writer_free(&talk->writer);
    free(talk->datagrams.items);
    free(talk);
}

QuicTalk *quic_talk_new()
{
    QuicTalk *talk = arena_adopt(NEW(QuicTalk), release);
    const Socket *sockets = talk_new()->tcp.sockets;
    talk->writer = (QuicWriter){.sockets = {sockets[0], sockets[1]},
                                .ids = {LITERAL("server-1"), NO_BYTES},
                                .emit = keep,
                                .context = talk,
                                .now = SECOND,
                                .suite = 0x1301,
                                .seed = 1};
    return talk;
}

void quic_talk_open(QuicTalk *talk)
{
    quic_writer_connect(&talk->writer);
    h3_writer_start(&talk->writer);
    webtransport_writer_open(&talk->writer, "/global");
}

void quic_talk_play(QuicTalk *talk, size_t ticks)
{
    QuicWriter *writer = &talk->writer;
    if (writer->sides[FROM_SERVER].offsets[GAME_STREAM] == 0)
        webtransport_writer_reliable(writer, FROM_SERVER,
                                     JOIN(game_init(), game_noise(99, 32, 32, "noise")));
    for (size_t tick = 0; tick < ticks; tick++) {
        writer->now += 30 * MILLISECOND;
        webtransport_writer_reliable(writer, FROM_SERVER,
                                     JOIN(game_object(1, (int)tick), game_tick()));
        webtransport_writer_datagram(writer, FROM_SERVER, game_object(2, (int)tick));
        if (tick % 2)
            webtransport_writer_datagram(writer, FROM_CLIENT, game_input());
        else
            webtransport_writer_reliable(writer, FROM_CLIENT, game_input());
    }
}

QuicTalk *quic_talk_without(const QuicTalk *talk, size_t first, size_t count)
{
    QuicTalk *copy = quic_talk_new();
    buffer_add(&copy->writer.keylog, buffer_bytes(&talk->writer.keylog));
    for (size_t i = 0; i < talk->datagrams.count; i++)
        if (i < first || i - first >= count)
            PUSH(copy->datagrams, talk->datagrams.items[i]);
    return copy;
}

void trace_add_datagram(Trace *trace, const UdpDatagram *udp)
{
    Buffer frame = {};
    encode_udp(&frame, udp);
    trace_frame(trace, LINK_RAW, buffer_bytes(&frame), udp->missing, udp->stamp.time);
    buffer_free(&frame);
}

Trace *trace_of_quic(const QuicTalk *talk)
{
    Trace *trace = trace_new(nullptr);
    trace_add_keys(trace, buffer_bytes(&talk->writer.keylog));
    FOR_EACH (udp, talk->datagrams)
        trace_add_datagram(trace, udp);
    return trace_finish(trace);
}
