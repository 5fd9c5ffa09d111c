#include "analyzer/serve/server.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include "analyzer/os/threads.h"
#include "analyzer/words/units.h"

typedef struct {
    Server *server;
    int socket;
} Newcomer;

static bool bind_to(Server *server, const struct addrinfo *address)
{
    int fd = server->listener =
        socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_in6 bound = {}; /* IPv4 has its port in the same place */
    bool listens =
        fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) == 0 &&
        bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, MOST_GUESTS) == 0 &&
        getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0;
    server->port = ntohs(bound.sin6_port);
    return listens;
}

bool server_listen(Server *server, const char *address, uint16_t port, Error *error)
{
    struct addrinfo *found,
        hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (getaddrinfo(address, phrase("%u", port).text, &hints, &found) != 0)
        return fail(error, "expected an IP address to listen on, found %s",
                    text_quote(bytes_of_text(address)).text);
    bool listens = bind_to(server, found) ||
                   fail(error, "cannot listen on %s port %u: %s; --port 0 takes a free one",
                        address, port, strerror(errno));
    freeaddrinfo(found);
    return listens;
}

static void *host(void *context)
{
    Newcomer *newcomer = context;
    Server *server = newcomer->server;
    Guest guest;
    if (guest_welcome(&guest, newcomer->socket, &server->rules))
        server->play(server->context, &guest);
    guest_free(&guest);
    free(newcomer);
    OPENSSL_thread_stop();
    server->guests--;
    return nullptr;
}

static void admit(Server *server)
{
    Newcomer *newcomer = NEW(Newcomer);
    *newcomer = (Newcomer){
        server, accept4(server->listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    pthread_t thread;
    if (++server->guests <= MOST_GUESTS && newcomer->socket >= 0 &&
        thread_start(&thread, host, newcomer)) {
        pthread_detach(thread);
        return;
    }
    server->guests--;
    if (newcomer->socket >= 0)
        close(newcomer->socket);
    free(newcomer);
}

void server_run(Server *server, Brake brake)
{
    while (clock_steady() < server->rules.end && !brake_is_pulled(&brake))
        if (poll(&(struct pollfd){server->listener, POLLIN}, 1, 50) > 0)
            admit(server);
    server->rules.end = LESSER(server->rules.end, clock_steady());
    close(server->listener);
    while (server->guests)
        poll(nullptr, 0, 5);
}
