#include "analyzer/savings/deflate_trial.h"

#include <zlib.h>

#include "dissect/base/limits.h"

enum {
    EXACT_BYTES = 4 * MIB,
    STRETCH_BYTES = 256 * KIB,
    SAMPLE_EVERY = 4,
    MOST_STREAMS = 256,   /* of 270 kB each */
    FLUSH_TAIL_BYTES = 4, /* which the extension leaves out (RFC 7692, section 7.2.1) */
};

typedef struct {
    z_stream stream;
    bool is_open;
    int64_t saved;
    uint64_t bytes_to_estimate;
} Sender;

static void clear_sender(void *state)
{
    Sender *sender = state;
    if (sender->is_open)
        deflateEnd(&sender->stream);
}

static Sender *sender_of(DeflateTrial *trial, Connection *connection)
{
    static const SlotType type = {sizeof(Sender), clear_sender};
    return slots_obtain(&connection->sink_states, trial, &type);
}

static bool may_gain(const Connection *connection)
{
    return connection->transport != TRANSPORT_WEBTRANSPORT && !connection->may_deflate &&
           !(connection->compression & COMPRESSED_BY_DEFLATE);
}

static bool open_stream(DeflateTrial *trial, Sender *sender)
{
    if (!sender->is_open && trial->open_streams < MOST_STREAMS) {
        sender->is_open =
            deflateInit2(&sender->stream, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK;
        trial->open_streams += sender->is_open;
    }
    return sender->is_open;
}

static uint64_t deflated_size(z_stream *stream, Bytes piece)
{
    uint8_t output[16 * KIB];
    uint64_t size = 0;
    stream->next_in = piece.data;
    stream->avail_in = (uInt)piece.size;
    do {
        stream->next_out = output;
        stream->avail_out = sizeof output;
        deflate(stream, Z_SYNC_FLUSH);
        size += sizeof output - stream->avail_out;
    } while (stream->avail_out == 0);
    return size - FLUSH_TAIL_BYTES;
}

static void add_piece(DeflateTrial *trial, Sender *sender, Bytes piece)
{
    bool is_exact = trial->position < EXACT_BYTES;
    bool is_tried = is_exact || trial->position / STRETCH_BYTES % SAMPLE_EVERY == 0;
    trial->position += piece.size;
    if (!is_tried || !open_stream(trial, sender)) {
        sender->bytes_to_estimate += piece.size;
        return;
    }
    uint64_t size = deflated_size(&sender->stream, piece);
    sender->saved += (int64_t)piece.size - (int64_t)size;
    /* What comes first is mostly an init, which says little of the play after it. */
    if (is_exact && trial->position >= EXACT_BYTES) {
        trial->sampled_bytes = trial->sampled_output = 0;
    } else {
        trial->sampled_bytes += piece.size;
        trial->sampled_output += size;
    }
}

void deflate_trial_add(DeflateTrial *trial, Connection *connection, Bytes packet)
{
    while (packet.size && may_gain(connection)) {
        Bytes piece = bytes_head(packet, STRETCH_BYTES - trial->position % STRETCH_BYTES);
        add_piece(trial, sender_of(trial, connection), piece);
        packet = bytes_skip(packet, piece.size);
    }
}

void deflate_trial_close(DeflateTrial *trial, Connection *connection)
{
    const Sender *sender = sender_of(trial, connection);
    trial->open_streams -= sender->is_open;
    if (!may_gain(connection))
        return;
    trial->saved += sender->saved;
    trial->bytes_to_estimate += sender->bytes_to_estimate;
}

int64_t deflate_trial_saving(const DeflateTrial *trial)
{
    double kept =
        trial->sampled_bytes ? (double)trial->sampled_output / (double)trial->sampled_bytes : 1;
    return trial->saved + llround((double)trial->bytes_to_estimate * (1 - kept));
}
