#include <openssl/evp.h>

#include "dissect/transport/short_gcm.h"
#include "tests/support/suite.h"

static Bytes seal(const char *cipher, Bytes key, Bytes nonce, Bytes associated, Bytes plain)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    uint8_t *out = buffer_room(arena_buffer(), plain.size + TLS_TAG_BYTES);
    int written;
    assert_true(
        EVP_EncryptInit(context, EVP_get_cipherbyname(cipher), key.data, nonce.data) &&
        EVP_EncryptUpdate(context, nullptr, &written, associated.data, (int)associated.size) &&
        EVP_EncryptUpdate(context, out, &written, plain.data, (int)plain.size) &&
        EVP_EncryptFinal(context, out + plain.size, &written) &&
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, TLS_TAG_BYTES, out + plain.size));
    EVP_CIPHER_CTX_free(context);
    return bytes_of(out, plain.size + TLS_TAG_BYTES);
}

static void open_every_size(const char *cipher, const char *block_cipher)
{
    Bytes key = dice_bytes(32);
    ShortGcm *gcm = short_gcm_new(block_cipher, key.data);
    uint8_t opened[LONGEST_SHORT_GCM];
    for (size_t size = 1; size <= LONGEST_SHORT_GCM; size++) {
        Bytes nonce = dice_bytes(TLS_NONCE_BYTES), header = dice_bytes(1 + size % 40),
              plain = dice_bytes(size);
        Bytes sealed = seal(cipher, key, nonce, header, plain);
        assert_false(short_gcm_open(gcm, nonce.data, make_flipped(header, 0, 1), sealed, opened));
        assert_false(short_gcm_open(gcm, nonce.data, header,
                                    make_flipped(sealed, dice_below(sealed.size), 1), opened));
        assert_true(short_gcm_open(gcm, nonce.data, header, sealed, opened));
        assert_memory_equal(opened, plain.data, size);
    }
    short_gcm_free(gcm);
}

TEST(opens_what_evp_seals_and_nothing_else)
{
    open_every_size("AES-128-GCM", "AES-128-ECB");
    open_every_size("AES-256-GCM", "AES-256-ECB");
}

SUITE(CASE(opens_what_evp_seals_and_nothing_else))
