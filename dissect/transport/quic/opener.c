#include "dissect/transport/quic/opener.h"

#include "dissect/base/limits.h"

enum {
    /* A sender fills its packets to one size, which the path allows. */
    SMALLEST_FULL_PACKET = 1200,
    LARGEST_FULL_PACKET = 1500,
    MOST_FRUITLESS_SPLITS = 8,
    HANDSHAKE_HEADER_BYTES = 4,
};

static bool opens(QuicKeys *keys, const QuicPacket *packet, uint64_t number)
{
    Buffer frames = {};
    bool authentic = quic_keys_open(keys, packet, &number, &frames);
    buffer_free(&frames);
    quic_keys_free(keys);
    return authentic;
}

bool quic_starts_connection(const QuicPacket *packet)
{
    return packet->type == QUIC_INITIAL &&
           opens(quic_initial_keys(packet->destination_id, FROM_CLIENT), packet, 0);
}

static Ranges *numbers_of(OpenerSide *side, QuicType type)
{
    return &side->numbers[type == QUIC_EARLY ? QUIC_SHORT : type];
}

static bool try_keys(QuicOpener *opener, Direction from, QuicKeys *keys, const QuicPacket *packet,
                     uint64_t *number)
{
    *number = ranges_end(numbers_of(&opener->sides[from], packet->type));
    return quic_keys_open(keys, packet, number, &opener->frames);
}

/* The client's first packet sets both directions' keys, and so does its first after a Retry. */
static bool open_initial(QuicOpener *opener, Direction from, const QuicPacket *packet,
                         uint64_t *number)
{
    OpenerSide *own = &opener->sides[from];
    if (try_keys(opener, from, own->keys[QUIC_INITIAL], packet, number) ||
        try_keys(opener, from, own->keys_before_retry, packet, number))
        return true;
    if (from == FROM_SERVER || opener->handshake.said_hello[FROM_SERVER] ||
        !quic_starts_connection(packet))
        return false;
    for (Direction each = FROM_SERVER; each <= FROM_CLIENT; each++) {
        OpenerSide *side = &opener->sides[each];
        quic_keys_free(side->keys_before_retry);
        side->keys_before_retry = side->keys[QUIC_INITIAL];
        side->keys[QUIC_INITIAL] = quic_initial_keys(packet->destination_id, each);
    }
    return try_keys(opener, from, own->keys[QUIC_INITIAL], packet, number);
}

typedef struct {
    const TlsSuite *suite;
    const QuicPacket *packet;
} SecretTest;

static bool secret_opens(void *context, Bytes secret)
{
    const SecretTest *test = context;
    return opens(quic_keys_new(test->suite, secret), test->packet, 0);
}

static QuicKeys *keys_for(QuicOpener *opener, Direction from, const QuicPacket *packet)
{
    static const Epoch epochs[QUIC_TYPE_COUNT] = {[QUIC_EARLY] = EPOCH_EARLY,
                                                  [QUIC_HANDSHAKE] = EPOCH_HANDSHAKE,
                                                  [QUIC_SHORT] = EPOCH_TRAFFIC};
    QuicKeys **keys = &opener->sides[from].keys[packet->type];
    if (*keys)
        return *keys;
    TlsHandshake *handshake = &opener->handshake;
    const TlsSuite *suite = tls_handshake_suite(handshake);
    if (from == FROM_SERVER && packet->type == QUIC_HANDSHAKE)
        tls_handshake_search(handshake, from, EPOCH_HANDSHAKE, secret_opens,
                             &(SecretTest){suite, packet});
    Bytes secret = tls_handshake_secret(handshake, from, epochs[packet->type]);
    if (suite && secret.size)
        *keys = quic_keys_new(suite, secret);
    return *keys;
}

static bool open_cut_to(QuicOpener *opener, Direction from, QuicPacket *packet, size_t size,
                        uint64_t *number)
{
    OpenerSide *side = &opener->sides[from];
    Bytes rest = bytes_skip(packet->bytes, size);
    if (size == 0 || rest.size == 0 || quic_has_long_header(rest) ||
        !bytes_start_with(bytes_skip(rest, 1), packet->destination_id))
        return false;
    QuicPacket first = *packet;
    first.bytes = bytes_head(packet->bytes, size);
    if (!try_keys(opener, from, side->keys[QUIC_SHORT], &first, number))
        return false;
    *packet = first;
    side->segment_size = size;
    side->fruitless_splits = 0;
    return true;
}

/* An id shows where the next packet starts. Without one, only the usual sizes can be tried. */
static bool open_first_of_several(QuicOpener *opener, Direction from, QuicPacket *packet,
                                  uint64_t *number)
{
    OpenerSide *side = &opener->sides[from];
    if (side->fruitless_splits == MOST_FRUITLESS_SPLITS)
        return false;
    size_t least = packet->destination_id.size ? packet->number_offset : SMALLEST_FULL_PACKET;
    for (size_t size = least; size <= LARGEST_FULL_PACKET && size < packet->bytes.size; size++)
        if (open_cut_to(opener, from, packet, size, number))
            return true;
    side->fruitless_splits += packet->bytes.size > least;
    return false;
}

static bool open_short(QuicOpener *opener, Direction from, QuicPacket *packet, uint64_t *number)
{
    OpenerSide *side = &opener->sides[from];
    return open_cut_to(opener, from, packet, side->segment_size, number) ||
           try_keys(opener, from, side->keys[QUIC_SHORT], packet, number) ||
           open_first_of_several(opener, from, packet, number);
}

Opening quic_open(QuicOpener *opener, Direction from, QuicPacket *packet)
{
    assert(packet->type != QUIC_RETRY);
    OpenerSide *side = &opener->sides[from];
    uint64_t number;
    bool authentic;
    if (packet->type == QUIC_INITIAL)
        authentic = open_initial(opener, from, packet, &number);
    else if (!keys_for(opener, from, packet))
        return NO_KEYS;
    else if (packet->type == QUIC_SHORT)
        authentic = open_short(opener, from, packet, &number);
    else
        authentic = try_keys(opener, from, side->keys[packet->type], packet, &number);
    /* The client's answer to a Retry, which brings the keys, may be captured after the server's. */
    if (!authentic && packet->type == QUIC_INITIAL && from == FROM_SERVER &&
        !opener->handshake.said_hello[from])
        return NO_KEYS;
    if (!authentic)
        return NOT_AUTHENTIC;
    return ranges_add(numbers_of(side, packet->type), number) ? OPENED : OPENED_AGAIN;
}

/* The server's first sealed message says whether it takes early data. Returns whether it is over.
 */
static bool add_to_extensions(QuicOpener *opener, Bytes bytes)
{
    Buffer *message = &opener->extensions_message;
    buffer_add(message, bytes);
    if (message->size < HANDSHAKE_HEADER_BYTES ||
        message->size < HANDSHAKE_HEADER_BYTES + (load_u32be(message->data) & 0xffffff))
        return false;
    opener->early_data =
        tls_accepts_early_data(buffer_bytes(message)) ? EARLY_DATA_ACCEPTED : EARLY_DATA_REFUSED;
    buffer_free(message);
    return true;
}

bool quic_opener_add_crypto(QuicOpener *opener, Direction from, QuicType type,
                            const QuicFrame *frame)
{
    bool is_hello = type == QUIC_INITIAL;
    CryptoStream *stream = is_hello ? &opener->sides[from].hello : &opener->extensions;
    if (stream->is_read || (!is_hello && (type != QUIC_HANDSHAKE || from != FROM_SERVER)) ||
        frame->offset > LIMIT_HEADER_BYTES || stream->held.bytes > LIMIT_HEADER_BLOCK_BYTES)
        return false;
    reassembly_hold(&stream->held, &(HeldPiece){frame->offset}, frame->bytes);
    for (const HeldPiece *first; !stream->is_read && (first = reassembly_first(&stream->held)) &&
                                 first->start <= stream->next;) {
        HeldPiece *piece = reassembly_take(&stream->held);
        Bytes bytes = held_piece_from(piece, stream->next);
        stream->next += bytes.size;
        stream->is_read = is_hello ? tls_handshake_add(&opener->handshake, from, bytes)
                                   : add_to_extensions(opener, bytes);
        free(piece);
    }
    if (stream->is_read)
        reassembly_free(&stream->held);
    return stream->is_read;
}

void quic_opener_free(QuicOpener *opener)
{
    for (OpenerSide *side = opener->sides; side < opener->sides + 2; side++) {
        for (QuicType type = 0; type < QUIC_TYPE_COUNT; type++) {
            quic_keys_free(side->keys[type]);
            free(side->numbers[type].items);
        }
        quic_keys_free(side->keys_before_retry);
        reassembly_free(&side->hello.held);
    }
    reassembly_free(&opener->extensions.held);
    buffer_free(&opener->extensions_message);
    buffer_free(&opener->frames);
    tls_handshake_free(&opener->handshake);
}
