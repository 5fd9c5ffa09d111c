#include "samples/quic_writer.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

enum {
    NUMBER_BYTES = 2,
    SAMPLE_BYTES = 16,
    LEAST_FRAMES_BYTES = 4, /* so that there is a sample */
    INITIAL_DATAGRAM_BYTES = 1200,
};

static void insist(bool done)
{
    if (!done)
        abort();
}

void add_quic_integer(Buffer *out, uint64_t value)
{
    uint64_t power = 0;
    while (value >> ((8U << power) - 2))
        power++;
    buffer_add_be(out, value | power << ((8U << power) - 2), (size_t)1 << power);
}

static Bytes secret_of(const SealingKeys *keys)
{
    return bytes_of(keys->secret,
                    (size_t)EVP_MD_get_size(EVP_get_digestbyname(keys->suite->digest)));
}

static void derive_packet_keys(SealingKeys *keys)
{
    insist(
        tls13_expand(keys->suite, secret_of(keys), "quic key", keys->key, keys->suite->key_size) &&
        tls13_expand(keys->suite, secret_of(keys), "quic iv", keys->iv, sizeof keys->iv));
}

static void set_keys(SealingKeys *keys, uint16_t suite, Bytes from_secret, const char *label)
{
    keys->suite = tls_suite(suite);
    insist(tls13_expand(keys->suite, from_secret, label, keys->secret, secret_of(keys).size) &&
           tls13_expand(keys->suite, secret_of(keys), "quic hp", keys->mask_key,
                        keys->suite->key_size));
    derive_packet_keys(keys);
}

void quic_writer_update_keys(QuicWriter *writer, Direction from)
{
    SealingKeys *keys = &writer->sides[from].keys[QUIC_SHORT], old = *keys;
    insist(
        tls13_expand(keys->suite, secret_of(&old), "quic ku", keys->secret, secret_of(keys).size));
    derive_packet_keys(keys);
    keys->phase = !keys->phase;
}

static void set_initial_keys(QuicWriter *writer, Bytes id)
{
    Bytes salt =
        LITERAL("\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a");
    uint8_t extracted[32];
    insist(HMAC(EVP_sha256(), salt.data, (int)salt.size, id.data, id.size, extracted, nullptr));
    writer->sides[FROM_CLIENT].destination_id = id;
    set_keys(&writer->sides[FROM_CLIENT].keys[QUIC_INITIAL], 0x1301, bytes_of(extracted, 32),
             "client in");
    set_keys(&writer->sides[FROM_SERVER].keys[QUIC_INITIAL], 0x1301, bytes_of(extracted, 32),
             "server in");
}

static void make_secret(QuicWriter *writer, Direction from, QuicType type, const char *label)
{
    SealingKeys *keys = &writer->sides[from].keys[type];
    set_keys(keys, writer->suite,
             bytes_of((uint8_t[TLS_LONGEST_SECRET]){writer->seed}, TLS_LONGEST_SECRET), label);
    buffer_printf(&writer->keylog, "%s ", label);
    for (size_t i = 0; i < TLS_RANDOM_BYTES; i++)
        buffer_printf(&writer->keylog, "%02x", writer->seed);
    buffer_add_byte(&writer->keylog, ' ');
    for (size_t i = 0; i < secret_of(keys).size; i++)
        buffer_printf(&writer->keylog, "%02x", keys->secret[i]);
    buffer_add_byte(&writer->keylog, '\n');
}

static void encrypt(const SealingKeys *keys, uint64_t number, Bytes header, Bytes frames,
                    uint8_t *out)
{
    uint8_t nonce[sizeof keys->iv];
    memcpy(nonce, keys->iv, sizeof nonce);
    for (size_t i = 0; i < 8; i++)
        nonce[4 + i] ^= (uint8_t)(number >> (56 - 8 * i));
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int size;
    insist(EVP_EncryptInit(context, EVP_get_cipherbyname(keys->suite->cipher), keys->key, nonce) &&
           EVP_EncryptUpdate(context, nullptr, &size, header.data, (int)header.size) &&
           EVP_EncryptUpdate(context, out, &size, frames.data, (int)frames.size) &&
           EVP_EncryptFinal(context, out + frames.size, &size) &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TLS_TAG_BYTES, out + frames.size));
    EVP_CIPHER_CTX_free(context);
}

static void mask_header(const SealingKeys *keys, uint8_t *first, uint8_t *number)
{
    static const uint8_t zeros[SAMPLE_BYTES];
    const uint8_t *sample = number + 4;
    bool is_aes = keys->suite->gcm;
    uint8_t mask[2 * SAMPLE_BYTES];
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int size;
    insist(EVP_EncryptInit(context, EVP_get_cipherbyname(keys->suite->bare_cipher), keys->mask_key,
                           is_aes ? nullptr : sample) &&
           EVP_EncryptUpdate(context, mask, &size, is_aes ? sample : zeros, SAMPLE_BYTES));
    EVP_CIPHER_CTX_free(context);
    *first ^= mask[0] & (*first & 0x80 ? 0x0f : 0x1f);
    for (size_t i = 0; i < NUMBER_BYTES; i++)
        number[i] ^= mask[1 + i];
}

static void add_counted(Buffer *out, Bytes bytes, size_t length_size)
{
    buffer_add_be(out, bytes.size, length_size);
    buffer_add(out, bytes);
}

static void begin_long_header(QuicWriter *writer, Direction from, QuicType type, Bytes source_id)
{
    buffer_add_byte(&writer->datagram, (uint8_t)(0xc0 | type << 4 | (NUMBER_BYTES - 1)));
    buffer_add_be(&writer->datagram, 1, 4);
    add_counted(&writer->datagram, writer->sides[from].destination_id, 1);
    add_counted(&writer->datagram, source_id, 1);
}

static void seal(QuicWriter *writer, Direction from, QuicType type, Bytes frames)
{
    assert(frames.size >= LEAST_FRAMES_BYTES - NUMBER_BYTES);
    QuicWriterSide *side = &writer->sides[from];
    const SealingKeys *keys = &side->keys[type];
    Buffer *out = &writer->datagram;
    size_t start = out->size;
    if (type == QUIC_SHORT) {
        buffer_add_byte(out, (uint8_t)(0x40 | keys->phase << 2 | (NUMBER_BYTES - 1)));
        buffer_add(out, side->destination_id);
    } else {
        begin_long_header(writer, from, type, writer->ids[from]);
        buffer_fill(out, 0, type == QUIC_INITIAL); /* no token */
        buffer_add_be(out, 0x4000 | (NUMBER_BYTES + frames.size + TLS_TAG_BYTES), 2);
    }
    uint64_t number = side->numbers[type == QUIC_EARLY ? QUIC_SHORT : type]++;
    buffer_add_be(out, number, NUMBER_BYTES);
    uint8_t *sealed = buffer_room(out, frames.size + TLS_TAG_BYTES);
    encrypt(keys, number, bytes_skip(buffer_bytes(out), start), frames, sealed);
    out->size += frames.size + TLS_TAG_BYTES;
    mask_header(keys, out->data + start, sealed - NUMBER_BYTES);
}

void quic_writer_flush(QuicWriter *writer, Direction from)
{
    writer->now += MILLISECOND / 20;
    writer->emit(writer->context,
                 &(UdpDatagram){writer->sockets[from], writer->sockets[opposite(from)],
                                buffer_bytes(&writer->datagram), .stamp = {.time = writer->now}});
    writer->datagram.size = 0;
}

/* Seals up to `size` bytes of a handshake message, from `offset` on. */
static void seal_message(QuicWriter *writer, Direction from, QuicType type, const Buffer *message,
                         size_t offset, size_t size)
{
    Buffer frames = {};
    Bytes part = bytes_head(bytes_skip(buffer_bytes(message), offset), size);
    buffer_add_byte(&frames, 0x06);
    add_quic_integer(&frames, offset);
    add_quic_integer(&frames, part.size);
    buffer_add(&frames, part);
    seal(writer, from, type, buffer_bytes(&frames));
    buffer_free(&frames);
}

static void add_extension(Buffer *extensions, uint16_t type, Bytes value)
{
    buffer_add_be(extensions, type, 2);
    add_counted(extensions, value, 2);
}

static void add_protocol(const QuicWriter *writer, Buffer *extensions)
{
    Buffer list = {};
    Bytes name = bytes_of_text(writer->protocol ? writer->protocol : "h3");
    buffer_add_be(&list, name.size + 1, 2);
    add_counted(&list, name, 1);
    add_extension(extensions, 16, buffer_bytes(&list));
    buffer_free(&list);
}

/* Frees `fields` and `extensions`. */
static Buffer make_message(uint8_t type, Buffer fields, Buffer extensions)
{
    Buffer message = {};
    add_counted(&fields, buffer_bytes(&extensions), 2);
    buffer_add_byte(&message, type);
    add_counted(&message, buffer_bytes(&fields), 3);
    buffer_free(&fields);
    buffer_free(&extensions);
    return message;
}

static Buffer make_hello(const QuicWriter *writer, Direction from)
{
    Buffer fields = {}, extensions = {};
    bool is_logged = from == FROM_CLIENT && !writer->hides_hello;
    buffer_add_be(&fields, 0x0303, 2);
    buffer_fill(&fields, is_logged ? writer->seed : (uint8_t)~writer->seed, TLS_RANDOM_BYTES);
    buffer_add_byte(&fields, 0);
    if (from == FROM_SERVER) {
        buffer_add_be(&fields, (uint64_t)writer->suite << 8, 3);
        add_extension(&extensions, 43, LITERAL("\3\4"));
        return make_message(2, fields, extensions);
    }
    buffer_add_be(&fields, UINT64_C(0x000200000100) | (uint64_t)writer->suite << 16, 6);
    add_extension(&extensions, 0, LITERAL("\0\x0c\0\0\x09localhost"));
    add_extension(&extensions, 43, LITERAL("\2\3\4"));
    add_protocol(writer, &extensions);
    if (writer->hides_hello)
        add_extension(&extensions, 0xfe0d, LITERAL("sealed"));
    return make_message(1, fields, extensions);
}

/* As Chromium does, in two packets whose parts are out of order. */
static void send_client_hello(QuicWriter *writer, Bytes id)
{
    Buffer hello = make_hello(writer, FROM_CLIENT);
    set_initial_keys(writer, id);
    for (size_t part = 0; part < 2; part++) {
        seal_message(writer, FROM_CLIENT, QUIC_INITIAL, &hello, part ? 0 : 20,
                     part ? 20 : SIZE_MAX);
        buffer_fill(&writer->datagram, 0, INITIAL_DATAGRAM_BYTES - writer->datagram.size);
        quic_writer_flush(writer, FROM_CLIENT);
    }
    buffer_free(&hello);
}

static void send_server_flight(QuicWriter *writer)
{
    Buffer hello = make_hello(writer, FROM_SERVER), extensions = {};
    add_protocol(writer, &extensions);
    if (writer->early_frames.size && !writer->refuses_early_data)
        add_extension(&extensions, 42, NO_BYTES);
    Buffer message = make_message(8, (Buffer){}, extensions);
    seal_message(writer, FROM_SERVER, QUIC_INITIAL, &hello, 0, SIZE_MAX);
    seal_message(writer, FROM_SERVER, QUIC_HANDSHAKE, &message, 0, SIZE_MAX);
    quic_writer_flush(writer, FROM_SERVER);
    buffer_free(&hello);
    buffer_free(&message);
}

void quic_writer_connect(QuicWriter *writer)
{
    make_secret(writer, FROM_CLIENT, QUIC_HANDSHAKE, "CLIENT_HANDSHAKE_TRAFFIC_SECRET");
    make_secret(writer, FROM_SERVER, QUIC_HANDSHAKE, "SERVER_HANDSHAKE_TRAFFIC_SECRET");
    make_secret(writer, FROM_CLIENT, QUIC_SHORT, "CLIENT_TRAFFIC_SECRET_0");
    make_secret(writer, FROM_SERVER, QUIC_SHORT, "SERVER_TRAFFIC_SECRET_0");
    const uint8_t first_id[8] = {writer->seed, 1}, retry_id[8] = {writer->seed, 2};
    writer->sides[FROM_SERVER].destination_id = writer->ids[FROM_CLIENT];
    send_client_hello(writer, bytes_of(first_id, sizeof first_id));
    if (writer->retries) {
        begin_long_header(writer, FROM_SERVER, QUIC_RETRY, bytes_of(retry_id, sizeof retry_id));
        buffer_fill(&writer->datagram, 't', 8 + TLS_TAG_BYTES);
        quic_writer_flush(writer, FROM_SERVER);
        send_client_hello(writer, bytes_of(retry_id, sizeof retry_id));
    }
    if (writer->early_frames.size) {
        make_secret(writer, FROM_CLIENT, QUIC_EARLY, "CLIENT_EARLY_TRAFFIC_SECRET");
        seal(writer, FROM_CLIENT, QUIC_EARLY, writer->early_frames);
        quic_writer_flush(writer, FROM_CLIENT);
        writer->sides[FROM_SERVER].acknowledged = writer->refuses_early_data;
    }
    send_server_flight(writer);
    writer->sides[FROM_CLIENT].destination_id = writer->ids[FROM_SERVER];
    seal(writer, FROM_CLIENT, QUIC_HANDSHAKE, LITERAL("\2\0\0\0\0"));
    quic_writer_flush(writer, FROM_CLIENT);
}

void quic_writer_seal(QuicWriter *writer, Direction from, Bytes frames)
{
    Buffer all = {};
    uint64_t *acknowledged = &writer->sides[from].acknowledged;
    uint64_t sent = writer->sides[opposite(from)].numbers[QUIC_SHORT];
    if (sent > *acknowledged) {
        buffer_add_byte(&all, 0x02);
        add_quic_integer(&all, sent - 1);
        buffer_fill(&all, 0, 2);
        add_quic_integer(&all, sent - 1 - *acknowledged);
        *acknowledged = sent;
    }
    buffer_fill(&all, 0, LEAST_FRAMES_BYTES - LESSER(frames.size, (size_t)LEAST_FRAMES_BYTES));
    buffer_add(&all, frames);
    seal(writer, from, QUIC_SHORT, buffer_bytes(&all));
    buffer_free(&all);
}

void quic_writer_frames(QuicWriter *writer, Direction from, Bytes frames)
{
    quic_writer_seal(writer, from, frames);
    quic_writer_flush(writer, from);
}

void quic_writer_stream(QuicWriter *writer, Direction from, StreamId id, Bytes bytes, bool is_last)
{
    assert(id < QUIC_WRITER_STREAMS);
    uint64_t *offset = &writer->sides[from].offsets[id];
    Buffer frame = {};
    do {
        Bytes piece = bytes_head(bytes, QUIC_WRITER_FULL_FRAMES);
        bytes = bytes_skip(bytes, piece.size);
        frame.size = 0;
        buffer_add_byte(&frame, is_last && bytes.size == 0 ? 0x0d : 0x0c);
        add_quic_integer(&frame, id);
        add_quic_integer(&frame, *offset);
        buffer_add(&frame, piece);
        *offset += piece.size;
        quic_writer_frames(writer, from, buffer_bytes(&frame));
    } while (bytes.size);
    buffer_free(&frame);
}

void quic_writer_datagram(QuicWriter *writer, Direction from, Bytes bytes)
{
    Buffer frame = {};
    buffer_add_byte(&frame, 0x30);
    buffer_add(&frame, bytes);
    quic_writer_frames(writer, from, buffer_bytes(&frame));
    buffer_free(&frame);
}

void quic_writer_close(QuicWriter *writer, Direction from)
{
    quic_writer_frames(writer, from, LITERAL("\x1d\x41\0\0"));
}

void quic_writer_free(QuicWriter *writer)
{
    buffer_free(&writer->keylog);
    buffer_free(&writer->datagram);
}
