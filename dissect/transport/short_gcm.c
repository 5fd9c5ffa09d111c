#include "dissect/transport/short_gcm.h"

#include <arpa/inet.h>
#include <openssl/evp.h>
#include <openssl/modes.h>

#include "dissect/base/memory.h"

enum {
    AES_BYTES = 16,
};

struct ShortGcm {
    EVP_CIPHER_CTX *aes;
    GCM128_CONTEXT *mode;
};

/* If it failed, the tag would not match. */
static void encrypt_blocks(const void *aes, const uint8_t *in, uint8_t *out, size_t size)
{
    int written;
    (void)EVP_EncryptUpdate((EVP_CIPHER_CTX *)aes, out, &written, in, (int)size);
}

static void encrypt_block(const uint8_t in[AES_BYTES], uint8_t out[AES_BYTES], const void *aes)
{
    encrypt_blocks(aes, in, out, AES_BYTES);
}

/* Counter mode, with the count in the last four bytes. `in` and `out` never overlap. */
static void apply_key_stream(const uint8_t *restrict in, uint8_t *restrict out, size_t blocks,
                             const void *aes, const uint8_t first[AES_BYTES])
{
    uint32_t count = load_u32be(first + TLS_NONCE_BYTES);
    for (uint8_t *block = out; block < out + blocks * AES_BYTES; block += AES_BYTES) {
        memcpy(block, first, AES_BYTES);
        memcpy(block + TLS_NONCE_BYTES, &(uint32_t){htonl(count++)}, sizeof count);
    }
    encrypt_blocks(aes, out, out, blocks * AES_BYTES);
    for (size_t i = 0; i < blocks * AES_BYTES; i++)
        out[i] ^= in[i];
}

ShortGcm *short_gcm_new(const char *block_cipher, const uint8_t *key)
{
    EVP_CIPHER_CTX *aes = memory_checked(EVP_CIPHER_CTX_new());
    if (EVP_EncryptInit_ex(aes, EVP_get_cipherbyname(block_cipher), nullptr, key, nullptr) != 1) {
        EVP_CIPHER_CTX_free(aes);
        return nullptr;
    }
    ShortGcm *gcm = NEW(ShortGcm);
    *gcm = (ShortGcm){aes, memory_checked(CRYPTO_gcm128_new(aes, encrypt_block))};
    return gcm;
}

void short_gcm_free(ShortGcm *gcm)
{
    if (!gcm)
        return;
    CRYPTO_gcm128_release(gcm->mode);
    EVP_CIPHER_CTX_free(gcm->aes);
    free(gcm);
}

bool short_gcm_open(ShortGcm *gcm, const uint8_t *nonce, Bytes associated, Bytes sealed,
                    uint8_t *plain)
{
    size_t size = sealed.size - TLS_TAG_BYTES;
    CRYPTO_gcm128_setiv(gcm->mode, nonce, TLS_NONCE_BYTES);
    return CRYPTO_gcm128_aad(gcm->mode, associated.data, associated.size) == 0 &&
           CRYPTO_gcm128_decrypt_ctr32(gcm->mode, sealed.data, plain, size, apply_key_stream) ==
               0 &&
           CRYPTO_gcm128_finish(gcm->mode, sealed.data + size, TLS_TAG_BYTES) == 0;
}
