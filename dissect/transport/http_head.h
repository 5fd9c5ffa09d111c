/* What matters in the head of an HTTP message, however it was carried or recorded. */
#pragma once

#include "dissect/base/secrets.h"
#include "dissect/transport/handshake.h"

/* The response header that marks a baseline: "1; sprite-v1" is its version and its protocol. */
#define BASELINE_HEADER "X-Spritecap-Baseline"
#define BASELINE_VERSION "1"

enum {
    STATUS_SWITCHING = 101,
    STATUS_OK = 200,
    STATUS_NO_CONTENT = 204,
    STATUS_PARTIAL = 206,
    STATUS_REDIRECT = 300,
    STATUS_NOT_MODIFIED = 304,
};

/* Zeroed, it is empty. */
typedef struct {
    Buffer target; /* of a request */
    int status;    /* of a response */
    Buffer content_coding, content_type, content_range, content_length, baseline;
    bool chunked;
    Handshake handshake;
    Secrets secrets;
} HttpHead;

void http_head_add(HttpHead *head, Bytes name, Bytes value);

/* Leaves it empty. */
void http_head_free(HttpHead *head);
