/* AES-GCM for short messages, such as QUIC's packets. It is OpenSSL's own GCM and AES, joined below
 * the EVP interface, which takes longer to look up its parameters by name than to decrypt one. */
#pragma once

#include "dissect/transport/tls_cipher.h"

enum {

    /* Beyond this, EVP is faster. */
    LONGEST_SHORT_GCM = 1500,
};

typedef struct ShortGcm ShortGcm;

/* `block_cipher` is OpenSSL's name for AES in ECB mode. Null if it lacks that. */
ShortGcm *short_gcm_new(const char *block_cipher, const uint8_t *key);
void short_gcm_free(ShortGcm *gcm);

/* `sealed` ends with the tag, and `plain` has room for the rest. Returns whether it is authentic.
 */
bool short_gcm_open(ShortGcm *gcm, const uint8_t *nonce, Bytes associated, Bytes sealed,
                    uint8_t *plain);
