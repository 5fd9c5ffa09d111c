/* TLS secrets in the SSLKEYLOGFILE format (RFC 9850). */
#pragma once

#include "dissect/base/bytes.h"

enum {
    TLS_RANDOM_BYTES = 32,
    TLS_LONGEST_SECRET = 48,
};

typedef enum : uint8_t {
    SECRET_MASTER, /* TLS 1.2 */
    SECRET_CLIENT_EARLY,
    SECRET_CLIENT_HANDSHAKE,
    SECRET_SERVER_HANDSHAKE,
    SECRET_CLIENT_TRAFFIC,
    SECRET_SERVER_TRAFFIC,
    SECRET_KIND_COUNT,
} SecretKind;

typedef struct Keylog Keylog;

Keylog *keylog_new();
void keylog_free(Keylog *keylog);

/* Returns whether the line held a secret. Comments and other labels are passed over. */
bool keylog_add_line(Keylog *keylog, Bytes line);

size_t keylog_count(const Keylog *keylog);

/* No bytes if there is none. Valid until the next line is added. */
Bytes keylog_find(const Keylog *keylog, SecretKind kind,
                  const uint8_t client_random[TLS_RANDOM_BYTES]);

/* Whether a secret is the one that is sought. */
typedef bool SecretTrial(void *context, Bytes secret);

/* Finds a connection's secrets where its random cannot be seen, by trying those of one kind. Only
 * entries from `*tried` on are tried, which starts at 0 and is moved past them. All searches share
 * a budget in proportion to the key log, and past it each tries only a few. */
bool keylog_search(Keylog *keylog, SecretKind kind, size_t *tried, SecretTrial *fits, void *context,
                   uint8_t client_random[TLS_RANDOM_BYTES]);
