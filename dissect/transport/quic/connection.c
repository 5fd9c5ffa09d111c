#include "dissect/transport/quic/connection.h"

#include <inttypes.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/session/shared.h"
#include "dissect/transport/quic/opener.h"
#include "dissect/transport/quic/streams.h"

typedef struct {
    /* A packet that its receiver has acknowledged and that had not been seen by then. */
    uint64_t suspect;
    bool has_suspect;
    Tally failed;    /* packets that did not decrypt */
    bool is_failing; /* none has decrypted since */
    bool has_opened;
} QuicSide;

struct Quic {
    Inlet *inlet;
    IdLearner *learn_id;
    void *context;
    QuicOpener opener;
    QuicSide sides[2];           /* by Direction */
    ARRAY(QuicDatagram) waiting; /* for their keys; each is one packet, and owns its bytes */
    size_t waiting_bytes, secrets_seen;
    bool may_have_keys;        /* for those that wait */
    uint64_t unanswered_bytes; /* of early data */
    Http3 *http3;
    QuicStreams *streams;
    bool answered, over;
    bool told_of_keys, told_of_snap, told_of_unread;
};

Quic *quic_new(Inlet *inlet, IdLearner *learn_id, void *context)
{
    Quic *quic = dissector_connection_state(inlet->dissector, sizeof(Quic));
    *quic = (Quic){inlet, learn_id, context, {.handshake = {inlet}}};
    inlet_connection(inlet)->transport = TRANSPORT_QUIC;
    return quic;
}

bool quic_is_answered(const Quic *quic)
{
    return quic->answered;
}

bool quic_is_over(const Quic *quic)
{
    return quic->over;
}

static bool capture_missed(const Quic *quic, Direction from)
{
    const QuicSide *side = &quic->sides[from];
    return side->has_suspect &&
           !ranges_have(&quic->opener.sides[from].numbers[QUIC_SHORT], side->suspect);
}

typedef struct {
    Quic *quic;
    Direction of; /* the packets that are acknowledged */
} Acknowledged;

static void check_acknowledged(void *context, Range range)
{
    const Acknowledged *packets = context;
    Quic *quic = packets->quic;
    uint64_t unseen =
        ranges_next_missing(&quic->opener.sides[packets->of].numbers[QUIC_SHORT], range.first);
    if (unseen < range.end && !capture_missed(quic, packets->of)) {
        quic->sides[packets->of].suspect = unseen;
        quic->sides[packets->of].has_suspect = true;
    }
}

static void leave_unread(Quic *quic, uint64_t bytes, const char *why, Stamp stamp)
{
    inlet_receive(quic->inlet, bytes);
    session_miss(inlet_session(quic->inlet), CAUSE_UNFOLLOWED);
    if (!quic->told_of_unread)
        session_report(inlet_session(quic->inlet), FINDING_CAPTURE_UNREAD, place_at(stamp), "%s",
                       why);
    quic->told_of_unread = true;
}

static void read_data(Quic *quic, Direction from, const QuicFrame *frame, Stamp stamp)
{
    if (quic->opener.handshake.hellos[FROM_CLIENT].lacks_http3) {
        leave_unread(quic, frame->bytes.size, "QUIC that carries no HTTP/3 is not read", stamp);
        return;
    }
    if (!quic->http3) {
        quic->http3 = http3_new(quic->inlet);
        quic->streams = quic_streams_new(quic->inlet, quic->http3);
    }
    if (frame->kind == QUIC_FRAME_DATAGRAM)
        http3_datagram(quic->http3, from, frame->bytes, stamp);
    else
        quic_streams_add(quic->streams, from, frame, stamp);
}

static void read_close(Quic *quic, Direction from, bool is_fault)
{
    if (quic->over)
        return;
    quic->over = true;
    Ending end = {END_CLOSE, from, .is_fault = is_fault};
    session_end(inlet_session(quic->inlet), end);
    if (quic->http3)
        http3_end(quic->http3, end);
}

static void read_frame(Quic *quic, Direction from, QuicType type, const QuicFrame *frame,
                       Stamp stamp)
{
    bool may_have_data = type == QUIC_SHORT || type == QUIC_EARLY;
    if (frame->kind == QUIC_FRAME_CRYPTO)
        quic->may_have_keys |= quic_opener_add_crypto(&quic->opener, from, type, frame);
    else if (frame->kind == QUIC_FRAME_CLOSE)
        read_close(quic, from, frame->is_fault);
    else if (frame->kind == QUIC_FRAME_OTHER || !may_have_data)
        return;
    else if (frame->kind == QUIC_FRAME_ACK)
        quic_ack_visit(frame, check_acknowledged, &(Acknowledged){quic, opposite(from)});
    else if (frame->kind == QUIC_FRAME_NEW_ID)
        quic->learn_id(quic->context, opposite(from), frame->bytes);
    else
        read_data(quic, from, frame, stamp);
}

static void read_frames(Quic *quic, Direction from, QuicType type, Stamp stamp)
{
    Cursor cursor = cursor_of(buffer_bytes(&quic->opener.frames));
    while (cursor.left) {
        size_t left = cursor.left;
        QuicFrame frame;
        if (quic_frame_read(&cursor, &frame)) {
            read_frame(quic, from, type, &frame, stamp);
            continue;
        }
        if (type == QUIC_SHORT || type == QUIC_EARLY)
            leave_unread(quic, left,
                         "a QUIC frame is of an unknown type or cut short, so the rest of its "
                         "packet is not read",
                         stamp);
        return;
    }
}

static bool holds_no_data(const Quic *quic, QuicType type)
{
    if (type == QUIC_EARLY) /* what the server refuses, the client sends again */
        return quic->opener.early_data == EARLY_DATA_REFUSED;
    return type != QUIC_SHORT;
}

static void pass_over(Quic *quic, const QuicPacket *packet, Stamp stamp)
{
    if (holds_no_data(quic, packet->type)) {
        inlet_credit(quic->inlet, packet->bytes.size);
    } else if (packet->type == QUIC_EARLY && !quic->answered) {
        quic->unanswered_bytes += packet->bytes.size;
    } else if (!quic->told_of_keys) {
        quic->told_of_keys = true;
        tls_handshake_report(&quic->opener.handshake, "QUIC", stamp);
    }
}

/* Returns false, and does nothing, if the packet has no keys yet. */
static bool try_packet(Quic *quic, Direction from, QuicPacket *packet, Stamp stamp)
{
    QuicSide *side = &quic->sides[from];
    if (packet->type == QUIC_RETRY ||
        (packet->type == QUIC_EARLY && holds_no_data(quic, QUIC_EARLY))) {
        pass_over(quic, packet, stamp);
        return true;
    }
    if (packet->type == QUIC_EARLY && quic->opener.early_data == EARLY_DATA_UNDECIDED)
        return false;
    Opening opening = quic_open(&quic->opener, from, packet);
    if (opening == NO_KEYS)
        return false;
    if (opening == NOT_AUTHENTIC && !holds_no_data(quic, packet->type) && !quic->over) {
        tally_add(&side->failed, (Tally){1, packet->bytes.size});
        side->is_failing = true;
        return true;
    }
    inlet_credit(quic->inlet, packet->bytes.size);
    if (opening == OPENED_AGAIN)
        inlet_disown(quic->inlet, packet->bytes.size);
    if (opening != NOT_AUTHENTIC && packet->type == QUIC_SHORT) {
        side->is_failing = false;
        side->has_opened = true;
    }
    quic->may_have_keys |= opening == OPENED && packet->type == QUIC_INITIAL;
    if (opening == OPENED || (opening == OPENED_AGAIN && packet->type == QUIC_INITIAL))
        read_frames(quic, from, packet->type, stamp);
    return true;
}

static void wait_for_keys(Quic *quic, QuicDatagram datagram, const QuicPacket *packet)
{
    datagram.bytes = bytes_of(memory_copy(packet->bytes), packet->bytes.size);
    PUSH(quic->waiting, datagram);
    quic->waiting_bytes += sizeof datagram + packet->bytes.size;
}

static bool is_hopeful(const Quic *quic, QuicType type)
{
    const TlsHandshake *handshake = &quic->opener.handshake;
    if (quic->told_of_keys || quic->waiting_bytes > LIMIT_WAITING_BYTES)
        return false;
    /* The server's Handshake packets may show the secrets, or whether early data counts. */
    bool awaits_handshake = type == QUIC_EARLY || handshake->hellos[FROM_CLIENT].may_hide_another;
    return tls_handshake_is_hopeful(handshake) ||
           (awaits_handshake && !quic->opener.extensions.is_read &&
            keylog_count(quic->inlet->dissector->keylog));
}

/* Zeros may follow the packets of a datagram. So may anything, where a client has no keys yet. */
static bool is_padding(Bytes rest, Direction from, QuicType before)
{
    if (from == FROM_CLIENT && !quic_has_long_header(rest) &&
        (before == QUIC_INITIAL || before == QUIC_EARLY))
        return true;
    return rest.data[0] == 0 && memcmp(rest.data, rest.data + 1, rest.size - 1) == 0;
}

static void read_packets(Quic *quic, QuicDatagram datagram, bool may_wait)
{
    QuicPacket packet;
    for (Bytes rest = datagram.bytes; rest.size;) {
        if (!quic_packet_read(rest, datagram.id_size, &packet)) {
            tally_add(&quic->sides[datagram.from].failed, (Tally){1, rest.size});
            return;
        }
        if (packet.type != QUIC_SHORT) {
            datagram.id_size = packet.destination_id.size;
            quic->learn_id(quic->context, opposite(datagram.from), packet.source_id);
        }
        quic->answered |= datagram.from == FROM_SERVER && packet.type != QUIC_RETRY;
        if (!try_packet(quic, datagram.from, &packet, datagram.stamp)) {
            if (may_wait && is_hopeful(quic, packet.type))
                wait_for_keys(quic, datagram, &packet);
            else
                pass_over(quic, &packet, datagram.stamp);
        }
        rest = bytes_skip(rest, packet.bytes.size);
        if (rest.size && is_padding(rest, datagram.from, packet.type)) {
            inlet_credit(quic->inlet, rest.size);
            return;
        }
    }
}

static void retry_waiting(Quic *quic, bool may_wait)
{
    size_t count = quic->waiting.count;
    QuicDatagram *waiting = quic->waiting.items;
    allowance_spend(inlet_allowance(quic->inlet), quic->waiting_bytes);
    memset(&quic->waiting, 0, sizeof quic->waiting);
    quic->waiting_bytes = 0;
    quic->may_have_keys = false;
    for (size_t i = 0; i < count; i++) {
        read_packets(quic, waiting[i], may_wait);
        free((void *)waiting[i].bytes.data);
    }
    free(waiting);
}

static void look_for_keys(Quic *quic, Nanos now)
{
    size_t secrets = keylog_count(quic->inlet->dissector->keylog);
    quic->may_have_keys |= secrets != quic->secrets_seen;
    quic->secrets_seen = secrets;
    while (quic->waiting.count && quic->may_have_keys &&
           allowance_is_open(inlet_allowance(quic->inlet)))
        retry_waiting(quic, true);
    if (quic->waiting.count &&
        (quic->told_of_keys || now - quic->waiting.items[0].stamp.time > LONGEST_WAIT_FOR_SECRETS))
        retry_waiting(quic, false);
}

static void look_at_holes(Quic *quic, Stamp now)
{
    if (quic->streams)
        quic_streams_tick(
            quic->streams,
            (bool[]){capture_missed(quic, FROM_SERVER), capture_missed(quic, FROM_CLIENT)}, now);
}

void quic_add(Quic *quic, QuicDatagram datagram)
{
    inlet_carry(quic->inlet, datagram.bytes.size, datagram.stamp);
    inlet_receive(quic->inlet, datagram.missing);
    if (datagram.missing && !quic->told_of_snap)
        session_report(
            inlet_session(quic->inlet), FINDING_CAPTURE_SNAP_LENGTH, place_at(datagram.stamp),
            "the snap length cuts QUIC packets, which then do not decrypt; record again with -s 0");
    quic->told_of_snap |= datagram.missing > 0;
    look_for_keys(quic, datagram.stamp.time);
    read_packets(quic, datagram, true);
    look_for_keys(quic, datagram.stamp.time);
    look_at_holes(quic, datagram.stamp);
}

void quic_tick(Quic *quic, Stamp now)
{
    look_for_keys(quic, now.time);
    look_at_holes(quic, now);
    if (quic->http3)
        http3_tick(quic->http3, now.time);
}

/* A packet that the receiver could not decrypt either is sent again, and so is not missing. That
 * shows when all that it has acknowledged was seen. */
static void account_for_failures(Quic *quic, Direction from, Stamp now)
{
    const QuicSide *side = &quic->sides[from];
    Tally failed = side->failed;
    if (failed.count == 0)
        return;
    if (!side->has_opened && side->is_failing && !quic->told_of_snap) {
        if (!quic->told_of_keys)
            tls_handshake_report(&quic->opener.handshake, "QUIC", now);
        quic->told_of_keys = true;
        return;
    }
    session_report(inlet_session(quic->inlet), FINDING_CAPTURE_UNDECRYPTED, place_at(now),
                   "%" PRIu64 " QUIC packet%s from the %s did not decrypt", failed.count,
                   plural(failed.count), direction_name(from));
    if (side->is_failing || capture_missed(quic, from))
        return;
    inlet_credit(quic->inlet, failed.bytes);
    dissector_skip(quic->inlet->dissector, (Skipped){CAUSE_UNDECRYPTED, failed.bytes});
}

void quic_close(Quic *quic, Stamp now)
{
    look_for_keys(quic, now.time);
    retry_waiting(quic, false);
    if (quic->http3) {
        quic_streams_close(
            quic->streams,
            (bool[]){capture_missed(quic, FROM_SERVER), capture_missed(quic, FROM_CLIENT)}, now);
        http3_close(quic->http3, now);
    }
    if (!quic->answered)
        inlet_credit(quic->inlet, quic->unanswered_bytes);
    account_for_failures(quic, FROM_SERVER, now);
    account_for_failures(quic, FROM_CLIENT, now);
    quic_opener_free(&quic->opener);
    inlet_close(quic->inlet);
    free(quic);
}
