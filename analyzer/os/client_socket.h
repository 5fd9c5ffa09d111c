/* A client's connection to a server, plain or under TLS. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/capture/ip.h"

typedef struct ClientSocket ClientSocket;

typedef struct {
    const char *host, *port;
    bool secure;
    const char *ca_path; /* null for the system's */
    Nanos deadline;      /* by clock_steady() */
    bool only_loopback;  /* any other address is refused before it is sent anything */
} LinkTarget;

struct sockaddr;
bool address_is_loopback(const struct sockaddr *address);

ClientSocket *client_socket_connect(const LinkTarget *target, Error *error);
void client_socket_free(ClientSocket *link);

int client_socket_fd(const ClientSocket *link);
Socket client_socket_address(const ClientSocket *link, Direction end);

typedef enum {
    LINK_GOT,
    LINK_NOTHING_YET,
    LINK_CLOSED,
} LinkStatus;

/* Adds at most `most` bytes, without blocking. */
LinkStatus client_socket_receive(ClientSocket *link, Buffer *out, size_t most);

/* These return false at the deadline, on a signal, or if the connection has ended. */
bool client_socket_await(ClientSocket *link, Nanos deadline);
bool client_socket_send(ClientSocket *link, Bytes bytes, Nanos deadline);
