#include "dissect/transport/tls_cipher.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>

#include "dissect/base/cursor.h"
#include "dissect/transport/short_gcm.h"

enum {

    GCM_SALT_BYTES = 4, /* TLS 1.2 sends the rest of a GCM nonce in each record */
};

static const TlsSuite suites[] = {
    {"AES-128-GCM",
     "SHA256",
     "AES-128-ECB",
     16,
     true,
     {0x1301, 0x009c, 0x009e, 0x00a2, 0xc02b, 0xc02d, 0xc02f, 0xc031}},
    {"AES-256-GCM",
     "SHA384",
     "AES-256-ECB",
     32,
     true,
     {0x1302, 0x009d, 0x009f, 0x00a3, 0xc02c, 0xc02e, 0xc030, 0xc032}},
    {"ChaCha20-Poly1305", "SHA256", "ChaCha20", 32, false, {0x1303, 0xcca8, 0xcca9, 0xccaa}},
};

struct TlsCipher {
    const TlsSuite *suite;
    EVP_CIPHER_CTX *context;
    ShortGcm *short_gcm; /* null for another cipher */
    uint8_t iv[TLS_NONCE_BYTES];
    uint8_t secret[TLS_LONGEST_SECRET];
    size_t secret_size; /* 0 in TLS 1.2 */
    KeyLabels labels;
};

static const struct {
    const char *key, *iv, *update;
} label_names[] = {
    [LABELS_OF_TLS] = {"key", "iv", "traffic upd"},
    [LABELS_OF_QUIC] = {"quic key", "quic iv", "quic ku"},
};

const TlsSuite *tls_suite(uint16_t id)
{
    for (size_t i = 0; i < COUNT_OF(suites) && id; i++)
        for (size_t k = 0; k < COUNT_OF(suites[i].ids); k++)
            if (suites[i].ids[k] == id)
                return &suites[i];
    return nullptr;
}

static bool derive(const char *algorithm, const OSSL_PARAM *parameters, uint8_t *out, size_t size)
{
    EVP_KDF *kdf = EVP_KDF_fetch(nullptr, algorithm, nullptr);
    EVP_KDF_CTX *context = kdf ? EVP_KDF_CTX_new(kdf) : nullptr;
    bool derived = context && EVP_KDF_derive(context, out, size, parameters) == 1;
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(kdf);
    return derived;
}

bool tls13_expand(const TlsSuite *suite, Bytes secret, const char *label, uint8_t *out, size_t size)
{
    Buffer info = {};
    buffer_add_be(&info, size, 2);
    buffer_printf(&info, "%ctls13 %s%c", (int)(strlen(label) + 6), label, 0);
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_MODE, (char *)"EXPAND_ONLY", 0),
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)suite->digest, 0),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret.data, secret.size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, info.data, info.size),
        OSSL_PARAM_construct_end(),
    };
    bool derived = derive(OSSL_KDF_NAME_HKDF, parameters, out, size);
    buffer_free(&info);
    return derived;
}

static TlsCipher *cipher_new(const TlsSuite *suite, const uint8_t *key, Bytes iv)
{
    TlsCipher *cipher = NEW(TlsCipher);
    cipher->suite = suite;
    cipher->context = memory_checked(EVP_CIPHER_CTX_new());
    cipher->short_gcm = suite->gcm ? short_gcm_new(suite->bare_cipher, key) : nullptr;
    memcpy(cipher->iv, iv.data, iv.size);
    if (EVP_DecryptInit_ex(cipher->context, EVP_get_cipherbyname(suite->cipher), nullptr, key,
                           nullptr) == 1)
        return cipher;
    tls_cipher_free(cipher);
    return nullptr;
}

TlsCipher *tls12_cipher(const TlsSuite *suite, Bytes master, const uint8_t *client_random,
                        const uint8_t *server_random, Direction from)
{
    Buffer seed = {};
    buffer_add_text(&seed, "key expansion");
    buffer_add(&seed, bytes_of(server_random, TLS_RANDOM_BYTES));
    buffer_add(&seed, bytes_of(client_random, TLS_RANDOM_BYTES));
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)suite->digest, 0),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SECRET, (void *)master.data, master.size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SEED, seed.data, seed.size),
        OSSL_PARAM_construct_end(),
    };
    /* The client's key, the server's key, the client's IV, the server's IV. */
    uint8_t block[2 * (TLS_LONGEST_KEY + TLS_NONCE_BYTES)];
    bool derived = derive(OSSL_KDF_NAME_TLS1_PRF, parameters, block, sizeof block);
    buffer_free(&seed);
    size_t second = from == FROM_SERVER, iv_size = suite->gcm ? GCM_SALT_BYTES : TLS_NONCE_BYTES;
    Bytes iv = bytes_of(block + 2 * suite->key_size + second * iv_size, iv_size);
    return derived ? cipher_new(suite, block + second * suite->key_size, iv) : nullptr;
}

TlsCipher *tls13_cipher(const TlsSuite *suite, Bytes secret, KeyLabels labels)
{
    uint8_t key[TLS_LONGEST_KEY], iv[TLS_NONCE_BYTES];
    if (!tls13_expand(suite, secret, label_names[labels].key, key, suite->key_size) ||
        !tls13_expand(suite, secret, label_names[labels].iv, iv, sizeof iv))
        return nullptr;
    TlsCipher *cipher = cipher_new(suite, key, bytes_of(iv, sizeof iv));
    if (cipher) {
        memcpy(cipher->secret, secret.data, secret.size);
        cipher->secret_size = secret.size;
        cipher->labels = labels;
    }
    return cipher;
}

TlsCipher *tls13_next_cipher(const TlsCipher *cipher)
{
    uint8_t next[TLS_LONGEST_SECRET];
    size_t size = cipher->secret_size;
    bool derived = tls13_expand(cipher->suite, bytes_of(cipher->secret, size),
                                label_names[cipher->labels].update, next, size);
    return derived ? tls13_cipher(cipher->suite, bytes_of(next, size), cipher->labels) : nullptr;
}

void tls_cipher_free(TlsCipher *cipher)
{
    if (!cipher)
        return;
    EVP_CIPHER_CTX_free(cipher->context);
    short_gcm_free(cipher->short_gcm);
    free(cipher);
}

static bool open_with_evp(EVP_CIPHER_CTX *context, const uint8_t *nonce, Bytes associated,
                          Bytes sealed, uint8_t *plain)
{
    size_t size = sealed.size - TLS_TAG_BYTES;
    int written;
    return EVP_DecryptInit_ex(context, nullptr, nullptr, nullptr, nonce) == 1 &&
           EVP_DecryptUpdate(context, nullptr, &written, associated.data, (int)associated.size) ==
               1 &&
           EVP_DecryptUpdate(context, plain, &written, sealed.data, (int)size) == 1 &&
           EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TLS_TAG_BYTES,
                               (void *)(sealed.data + size)) == 1 &&
           EVP_DecryptFinal_ex(context, plain + size, &written) == 1;
}

static bool decrypt(TlsCipher *cipher, const uint8_t *nonce, Bytes associated, Bytes sealed,
                    Buffer *plain)
{
    size_t size = sealed.size - TLS_TAG_BYTES;
    plain->size = 0;
    uint8_t *out = buffer_room(plain, size + 1);
    bool authentic = cipher->short_gcm && size <= LONGEST_SHORT_GCM
                         ? short_gcm_open(cipher->short_gcm, nonce, associated, sealed, out)
                         : open_with_evp(cipher->context, nonce, associated, sealed, out);
    plain->size = authentic ? size : 0;
    return authentic;
}

static void make_nonce(const TlsCipher *cipher, uint64_t number, uint8_t nonce[TLS_NONCE_BYTES])
{
    memcpy(nonce, cipher->iv, TLS_NONCE_BYTES);
    for (size_t i = 0; i < 8; i++)
        nonce[TLS_NONCE_BYTES - 1 - i] ^= (uint8_t)(number >> 8 * i);
}

bool tls13_cipher_open(TlsCipher *cipher, uint64_t number, Bytes associated, Bytes sealed,
                       Buffer *plain)
{
    uint8_t nonce[TLS_NONCE_BYTES];
    make_nonce(cipher, number, nonce);
    return sealed.size >= TLS_TAG_BYTES && decrypt(cipher, nonce, associated, sealed, plain);
}

static bool open_tls12(TlsCipher *cipher, uint64_t sequence, Bytes record, Buffer *plain)
{
    Cursor cursor = cursor_of(bytes_skip(record, TLS_HEADER_BYTES));
    uint8_t nonce[TLS_NONCE_BYTES], header[13];
    make_nonce(cipher, cipher->suite->gcm ? cursor_u64be(&cursor) : sequence, nonce);
    if (cursor.left < TLS_TAG_BYTES)
        return false;
    for (size_t i = 0; i < 8; i++)
        header[i] = (uint8_t)(sequence >> (56 - 8 * i));
    memcpy(header + 8, record.data, 3);
    header[11] = (uint8_t)((cursor.left - TLS_TAG_BYTES) >> 8);
    header[12] = (uint8_t)(cursor.left - TLS_TAG_BYTES);
    return decrypt(cipher, nonce, bytes_of(header, sizeof header), cursor_rest(&cursor), plain);
}

bool tls_cipher_open(TlsCipher *cipher, uint64_t sequence, Bytes record, Buffer *plain)
{
    if (cipher->secret_size == 0)
        return open_tls12(cipher, sequence, record, plain);
    return tls13_cipher_open(cipher, sequence, bytes_head(record, TLS_HEADER_BYTES),
                             bytes_skip(record, TLS_HEADER_BYTES), plain);
}
