#include "analyzer/os/client_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "analyzer/words/units.h"

struct ClientSocket {
    int fd;
    SSL *tls;
    BIO *bio; /* the socket, or TLS on it */
};

static bool await(int fd, short events, Nanos deadline)
{
    Nanos left = deadline - clock_steady();
    int ready =
        left > 0 ? poll(&(struct pollfd){fd, events, 0}, 1, (int)(left / MILLISECOND) + 1) : 0;
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static bool await_retry(const ClientSocket *client, Nanos deadline)
{
    return BIO_should_retry(client->bio) &&
           await(client->fd, BIO_should_write(client->bio) ? POLLOUT : POLLIN, deadline);
}

static int connect_to(const struct addrinfo *address, Nanos deadline)
{
    int fd = socket(address->ai_family, SOCK_STREAM, 0);
    if (fd < 0)
        return -1;
    int cause = 0;
    if (fcntl(fd, F_SETFL, O_NONBLOCK) != 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 ||
        (connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) ||
        !await(fd, POLLOUT, deadline) ||
        getsockopt(fd, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) != 0)
        cause = errno;
    if (cause)
        close(fd);
    errno = cause;
    return cause ? -1 : fd;
}

static bool address_is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    return address->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

static int connect_to_any(const SocketTarget *target, Error *error)
{
    struct addrinfo *addresses;
    int status = getaddrinfo(
        target->host, target->port,
        &(struct addrinfo){.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, &addresses);
    if (status != 0) {
        fail(error, "cannot find %s port %s: %s", target->host, target->port, gai_strerror(status));
        return -1;
    }
    int fd = -1;
    bool tried = false;
    for (const struct addrinfo *address = addresses; address && fd < 0;
         address = address->ai_next) {
        if (target->only_loopback && !address_is_loopback(address->ai_addr))
            continue;
        tried = true;
        fd = connect_to(address, target->deadline);
    }
    if (!tried)
        fail(error, "%s is not a loopback address; if the server there is your own, give --remote",
             target->host);
    else if (fd < 0)
        fail(error, "cannot connect to %s port %s: %s", target->host, target->port,
             strerror(errno));
    freeaddrinfo(addresses);
    return fd;
}

static const char *openssl_reason()
{
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : strerror(errno);
}

static bool add_tls(ClientSocket *client, const SocketTarget *target, Error *error)
{
    SSL_CTX *context = memory_checked(SSL_CTX_new(TLS_client_method()));
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    bool trusted =
        (target->ca_path ? SSL_CTX_load_verify_locations(context, target->ca_path, nullptr)
                         : SSL_CTX_set_default_verify_paths(context)) == 1;
    client->bio = BIO_push(memory_checked(BIO_new_ssl(context, 1)), client->bio);
    SSL_CTX_free(context);
    if (!trusted)
        return fail(error, "cannot load certificates from %s: %s",
                    target->ca_path ? target->ca_path : "the system", openssl_reason());
    BIO_get_ssl(client->bio, &client->tls);
    bool is_address = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(client->tls), target->host) == 1;
    if (!is_address && (SSL_set1_host(client->tls, target->host) != 1 ||
                        SSL_set_tlsext_host_name(client->tls, target->host) != 1))
        return fail(error, "cannot use %s as a TLS server name", target->host);
    ERR_clear_error();
    return true;
}

static bool shake_hands(ClientSocket *client, const SocketTarget *target, Error *error)
{
    while (BIO_do_handshake(client->bio) != 1) {
        if (await_retry(client, target->deadline))
            continue;
        long verdict = SSL_get_verify_result(client->tls);
        if (verdict != X509_V_OK)
            return fail(error,
                        "the certificate of %s is not accepted: %s; for a development CA, give "
                        "--cacert FILE",
                        target->host, X509_verify_cert_error_string(verdict));
        return fail(error, "TLS with %s failed: %s", target->host, openssl_reason());
    }
    return true;
}

ClientSocket *client_socket_connect(const SocketTarget *target, Error *error)
{
    int fd = connect_to_any(target, error);
    if (fd < 0)
        return nullptr;
    ClientSocket *client = NEW(ClientSocket);
    *client = (ClientSocket){.fd = fd, .bio = memory_checked(BIO_new_socket(fd, BIO_CLOSE))};
    if (!target->secure || (add_tls(client, target, error) && shake_hands(client, target, error)))
        return client;
    client_socket_free(client);
    return nullptr;
}

void client_socket_free(ClientSocket *client)
{
    if (client)
        BIO_free_all(client->bio);
    free(client);
}

int client_socket_fd(const ClientSocket *client)
{
    return client->fd;
}

Socket client_socket_address(const ClientSocket *client, Direction end)
{
    union {
        struct sockaddr_in6 v6;
        struct sockaddr_in v4;
        struct sockaddr any;
    } address = {};
    socklen_t size = sizeof address;
    (void)(end == FROM_SERVER ? getpeername(client->fd, &address.any, &size)
                              : getsockname(client->fd, &address.any, &size));
    if (address.any.sa_family != AF_INET6)
        return socket_of_ipv4((const uint8_t *)&address.v4.sin_addr, ntohs(address.v4.sin_port));
    Socket socket = {.port = ntohs(address.v6.sin6_port)};
    memcpy(socket.address, &address.v6.sin6_addr, sizeof socket.address);
    return socket;
}

Reception client_socket_receive(ClientSocket *client, Buffer *out, size_t most)
{
    size_t count = 0;
    if (BIO_read_ex(client->bio, buffer_room(out, most), most, &count) != 1)
        return BIO_should_retry(client->bio) ? RECEIVED_NOTHING_YET : RECEIVED_END;
    out->size += count;
    return RECEIVED_SOME;
}

bool client_socket_await(ClientSocket *client, Nanos deadline)
{
    return await(client->fd, POLLIN, deadline);
}

bool client_socket_send(ClientSocket *client, Bytes bytes, Nanos deadline)
{
    for (size_t count = 0; bytes.size; bytes = bytes_skip(bytes, count), count = 0)
        if (BIO_write_ex(client->bio, bytes.data, bytes.size, &count) != 1 &&
            !await_retry(client, deadline))
            return false;
    return true;
}
