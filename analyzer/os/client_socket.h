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
} SocketTarget;

ClientSocket *client_socket_connect(const SocketTarget *target, Error *error);
void client_socket_free(ClientSocket *client);

int client_socket_fd(const ClientSocket *client);
Socket client_socket_address(const ClientSocket *client, Direction end);

typedef enum {
    RECEIVED_SOME,
    RECEIVED_NOTHING_YET,
    RECEIVED_END,
} Reception;

/* Adds at most `most` bytes, without blocking. */
Reception client_socket_receive(ClientSocket *client, Buffer *out, size_t most);

/* These return false at the deadline, on a signal, or if the connection has ended. */
bool client_socket_await(ClientSocket *client, Nanos deadline);
bool client_socket_send(ClientSocket *client, Bytes bytes, Nanos deadline);
