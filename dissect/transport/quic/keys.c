#include "dissect/transport/quic/keys.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#define INITIAL_SALT \
    LITERAL("\x38\x76\x2c\xf7\xf5\x59\x34\xb3\x4d\x17\x9a\xe6\xa4\xc8\x0c\xad\xcc\xbb\x7f\x0a")

enum {
    INITIAL_SUITE = 0x1301,
    INITIAL_SECRET_BYTES = 32,
    SAMPLE_BYTES = 16,
    LONGEST_NUMBER = 4,
    KEY_PHASE_BIT = 0x04,
};

/* Late packets are of the one before. A capture may have missed a whole one. */
typedef enum {
    GENERATION_BEFORE,
    GENERATION_NOW,
    GENERATION_NEXT,
    GENERATION_AFTER_NEXT,
    GENERATION_COUNT,
} Generation;

struct QuicKeys {
    const TlsSuite *suite;
    EVP_CIPHER_CTX *masker;
    TlsCipher *ciphers[GENERATION_COUNT]; /* the later ones are made when first tried */
    bool phase;
    Buffer header;
};

QuicKeys *quic_keys_new(const TlsSuite *suite, Bytes secret)
{
    uint8_t mask_key[TLS_LONGEST_KEY];
    QuicKeys *keys = NEW(QuicKeys);
    keys->suite = suite;
    keys->masker = memory_checked(EVP_CIPHER_CTX_new());
    keys->ciphers[GENERATION_NOW] = tls13_cipher(suite, secret, LABELS_OF_QUIC);
    if (keys->ciphers[GENERATION_NOW] &&
        tls13_expand(suite, secret, "quic hp", mask_key, suite->key_size) &&
        EVP_EncryptInit_ex(keys->masker, EVP_get_cipherbyname(suite->bare_cipher), nullptr,
                           mask_key, nullptr) == 1)
        return keys;
    quic_keys_free(keys);
    return nullptr;
}

QuicKeys *quic_initial_keys(Bytes id, Direction from)
{
    const TlsSuite *suite = tls_suite(INITIAL_SUITE);
    uint8_t extracted[INITIAL_SECRET_BYTES], secret[INITIAL_SECRET_BYTES];
    bool derived =
        HMAC(EVP_sha256(), INITIAL_SALT.data, (int)INITIAL_SALT.size, id.data, id.size, extracted,
             nullptr) &&
        tls13_expand(suite, bytes_of(extracted, sizeof extracted),
                     from == FROM_CLIENT ? "client in" : "server in", secret, sizeof secret);
    return derived ? quic_keys_new(suite, bytes_of(secret, sizeof secret)) : nullptr;
}

void quic_keys_free(QuicKeys *keys)
{
    if (!keys)
        return;
    for (Generation generation = 0; generation < GENERATION_COUNT; generation++)
        tls_cipher_free(keys->ciphers[generation]);
    EVP_CIPHER_CTX_free(keys->masker);
    buffer_free(&keys->header);
    free(keys);
}

/* Section 5.4. AES encrypts the sample, and ChaCha20 takes it as its counter and nonce. */
static bool make_mask(const QuicKeys *keys, const uint8_t *sample, uint8_t mask[2 * SAMPLE_BYTES])
{
    static const uint8_t zeros[SAMPLE_BYTES];
    int written;
    if (keys->suite->gcm)
        return EVP_EncryptUpdate(keys->masker, mask, &written, sample, SAMPLE_BYTES) == 1;
    return EVP_EncryptInit_ex(keys->masker, nullptr, nullptr, nullptr, sample) == 1 &&
           EVP_EncryptUpdate(keys->masker, mask, &written, zeros, SAMPLE_BYTES) == 1;
}

/* RFC 9000, appendix A.3: the number with these low bits that is nearest to the one expected. */
static uint64_t widen_number(uint64_t low, size_t size, uint64_t expected)
{
    uint64_t window = (uint64_t)1 << 8 * size, number = (expected & ~(window - 1)) | low;
    if (number + window / 2 <= expected && number + window < (uint64_t)1 << 62)
        return number + window;
    if (number > expected + window / 2 && number >= window)
        return number - window;
    return number;
}

/* Leaves the header in the clear in `keys->header`. */
static bool unmask_header(QuicKeys *keys, const QuicPacket *packet, uint64_t *number)
{
    Bytes bytes = packet->bytes;
    size_t offset = packet->number_offset;
    uint8_t mask[2 * SAMPLE_BYTES];
    if (bytes.size < offset + LONGEST_NUMBER + SAMPLE_BYTES ||
        !make_mask(keys, bytes.data + offset + LONGEST_NUMBER, mask))
        return false;
    uint8_t first = bytes.data[0] ^ (mask[0] & (packet->type == QUIC_SHORT ? 0x1f : 0x0f));
    size_t size = (first & 3U) + 1;
    keys->header.size = 0;
    buffer_add(&keys->header, bytes_head(bytes, offset + size));
    keys->header.data[0] = first;
    uint64_t low = 0;
    for (size_t i = 0; i < size; i++) {
        keys->header.data[offset + i] ^= mask[1 + i];
        low = low << 8 | keys->header.data[offset + i];
    }
    *number = widen_number(low, size, *number);
    return true;
}

static void advance_generation(QuicKeys *keys)
{
    tls_cipher_free(keys->ciphers[GENERATION_BEFORE]);
    for (Generation generation = 1; generation < GENERATION_COUNT; generation++)
        keys->ciphers[generation - 1] = keys->ciphers[generation];
    keys->ciphers[GENERATION_AFTER_NEXT] = nullptr;
    keys->phase = !keys->phase;
}

static bool open_under(QuicKeys *keys, Generation generation, uint64_t number, Bytes sealed,
                       Buffer *frames)
{
    for (Generation later = GENERATION_NEXT; later <= generation; later++)
        if (!keys->ciphers[later] && keys->ciphers[later - 1])
            keys->ciphers[later] = tls13_next_cipher(keys->ciphers[later - 1]);
    TlsCipher *cipher = keys->ciphers[generation];
    if (!cipher || !tls13_cipher_open(cipher, number, buffer_bytes(&keys->header), sealed, frames))
        return false;
    for (; generation > GENERATION_NOW; generation--)
        advance_generation(keys);
    return true;
}

bool quic_keys_open(QuicKeys *keys, const QuicPacket *packet, uint64_t *number, Buffer *frames)
{
    if (!keys || !unmask_header(keys, packet, number))
        return false;
    Bytes sealed = bytes_skip(packet->bytes, keys->header.size);
    if (packet->type != QUIC_SHORT)
        return open_under(keys, GENERATION_NOW, *number, sealed, frames);
    bool phase = keys->header.data[0] & KEY_PHASE_BIT;
    if (phase == keys->phase)
        return open_under(keys, GENERATION_NOW, *number, sealed, frames) ||
               open_under(keys, GENERATION_AFTER_NEXT, *number, sealed, frames);
    return open_under(keys, GENERATION_NEXT, *number, sealed, frames) ||
           open_under(keys, GENERATION_BEFORE, *number, sealed, frames);
}
