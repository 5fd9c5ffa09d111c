/* A client's connection to a server, plain or under TLS. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/capture/ip.h"

typedef struct Link Link;

typedef struct {
    const char *host, *port;
    bool secure;
    const char *ca_path; /* NULL for the system's */
    Nanos deadline;      /* by clock_steady() */
} LinkTarget;

Link *link_connect(const LinkTarget *target, Error *error);
void link_free(Link *link);

int link_fd(const Link *link);
Socket link_socket(const Link *link, Direction end);

typedef enum {
    LINK_GOT,
    LINK_NOTHING_YET,
    LINK_CLOSED,
} LinkStatus;

/* Adds at most `most` bytes, without blocking. */
LinkStatus link_receive(Link *link, Buffer *out, size_t most);

/* These return false at the deadline, on a signal, or if the connection has ended. */
bool link_await(Link *link, Nanos deadline);
bool link_send(Link *link, Bytes bytes, Nanos deadline);
