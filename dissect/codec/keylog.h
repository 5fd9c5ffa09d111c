/* TLS secrets in the SSLKEYLOGFILE format (RFC 9850). */
#pragma once

#include "dissect/base/bytes.h"

enum {
    TLS_RANDOM_BYTES = 32,
    TLS_LONGEST_SECRET = 48,
};

typedef enum {
    SECRET_MASTER, /* TLS 1.2 */
    SECRET_CLIENT_EARLY,
    SECRET_CLIENT_HANDSHAKE,
    SECRET_SERVER_HANDSHAKE,
    SECRET_CLIENT_TRAFFIC,
    SECRET_SERVER_TRAFFIC,
    SECRET_KIND_COUNT,
} SecretKind;

typedef struct Keylog Keylog;

Keylog *keylog_new(void);
void keylog_free(Keylog *keylog);

/* Returns whether the line held a secret. Comments and other labels are passed over. */
bool keylog_add_line(Keylog *keylog, Bytes line);

size_t keylog_count(const Keylog *keylog);

/* No bytes if there is none. Valid until the next line is added. */
Bytes keylog_find(const Keylog *keylog, SecretKind kind,
                  const uint8_t client_random[TLS_RANDOM_BYTES]);
