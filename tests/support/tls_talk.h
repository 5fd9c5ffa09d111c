/* Conversations that two real OpenSSL endpoints negotiate and encrypt, over memory. */
#pragma once

#include <openssl/ssl.h>

#include "tests/support/trace.h"

typedef struct {
    SSL_CTX *contexts[2]; /* by Direction */
    SSL *ends[2];         /* of the latest connection */
    Buffer *keylog;
} TlsPeers;

/* `cipher` is OpenSSL's name for it. Those of TLS 1.3 start with "TLS_". */
TlsPeers *tls_peers_new(const char *cipher);

/* Shakes hands on `talk`, and from then on encrypts what it sends. A second connection resumes
 * the first, and sends `early_data` as 0-RTT if there is any. */
void tls_peers_connect(TlsPeers *peers, Talk *talk, Bytes early_data);

/* For TLS 1.2. */
void tls_peers_renegotiate(TlsPeers *peers, Talk *talk, Direction asker);

void trace_add_keys(Trace *trace, Bytes keylog);
