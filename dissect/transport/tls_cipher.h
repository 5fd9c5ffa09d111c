/* The record protection of TLS 1.2 (RFC 5246, 5288, 7905) and 1.3 (RFC 8446), through OpenSSL. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/codec/keylog.h"
#include "dissect/records/records.h"

enum {
    TLS_HEADER_BYTES = 5,
    TLS_NONCE_BYTES = 12,
    TLS_TAG_BYTES = 16,
    TLS_LONGEST_KEY = 32,
};

typedef struct {
    const char *cipher, *digest;
    const char *bare_cipher; /* without a mode or a tag */
    size_t key_size;
    bool gcm;
    uint16_t ids[8];
} TlsSuite;

/* Null unless it is AES-GCM or ChaCha20-Poly1305. */
const TlsSuite *tls_suite(uint16_t id);

/* The keys of one direction. */
typedef struct TlsCipher TlsCipher;

/* QUIC derives its keys as TLS 1.3 does, under other names (RFC 9001, section 5.1). */
typedef enum {
    LABELS_OF_TLS,
    LABELS_OF_QUIC,
} KeyLabels;

/* HKDF-Expand-Label, without a context. */
bool tls13_expand(const TlsSuite *suite, Bytes secret, const char *label, uint8_t *out,
                  size_t size);

/* These return null if OpenSSL cannot make the keys. */
TlsCipher *tls12_cipher(const TlsSuite *suite, Bytes master, const uint8_t *client_random,
                        const uint8_t *server_random, Direction from);
TlsCipher *tls13_cipher(const TlsSuite *suite, Bytes secret, KeyLabels labels);

/* The keys that follow a KeyUpdate. */
TlsCipher *tls13_next_cipher(const TlsCipher *cipher);

void tls_cipher_free(TlsCipher *cipher);

/* Decrypts a whole record into `plain`. False if it is not authentic under this sequence number. */
bool tls_cipher_open(TlsCipher *cipher, uint64_t sequence, Bytes record, Buffer *plain);

/* The same for the payload and tag of a QUIC packet, whose header is `associated`. */
bool tls13_cipher_open(TlsCipher *cipher, uint64_t number, Bytes associated, Bytes sealed,
                       Buffer *plain);
