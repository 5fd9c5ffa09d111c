/* demo-server: plays the village to WebSocket clients on this machine. */
#include <getopt.h>
#include <signal.h>

#include "analyzer/serve/server.h"
#include "analyzer/words/units.h"
#include "samples/demo_client.h"

static const char usage[] =
    "usage: demo-server [OPTION...]\n"
    "Plays the village on 127.0.0.1, and prints a JSON line of counts for each client.\n"
    "  --port N              default 8080; 0 picks a free one\n"
    "  --seconds N           end after this long; default 600\n"
    "  --encoding 0x01|0x08  default 0x08\n"
    "  --ticks N             close each client after N ticks, at 24 a second\n"
    "  --rate MBIT           pad each client's play to this many megabits a second\n"
    "  --cert FILE --key FILE  speak wss://\n";

static DemoSettings settings = {.encoded = true, .ticks = INT32_MAX};
static Server server = {{.farewell = 2 * SECOND}, demo_play, &settings};
static volatile sig_atomic_t is_told_to_end;

[[noreturn]] static void die(const char *what, const char *why)
{
    fprintf(stderr, "demo-server: %s: %s\n", what, why);
    exit(2);
}

static double number_up_to(double most, const char *text)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= 0 && value <= most))
        die(text, "not a number in range");
    return value;
}

static SSL_CTX *load_tls(const char *certificate, const char *key)
{
    if (!certificate || !key)
        die("--cert and --key", "give both");
    SSL_CTX *tls = memory_checked(SSL_CTX_new(TLS_server_method()));
    if (SSL_CTX_use_certificate_chain_file(tls, certificate) != 1)
        die(certificate, "not a readable PEM certificate");
    if (SSL_CTX_use_PrivateKey_file(tls, key, SSL_FILETYPE_PEM) != 1)
        die(key, "not the certificate's key in PEM");
    return tls;
}

/* Returns the port. */
static uint16_t read_options(int count, char **arguments)
{
    static const struct option options[] = {
        {"port", 1, nullptr, 'p'},  {"seconds", 1, nullptr, 's'}, {"encoding", 1, nullptr, 'e'},
        {"ticks", 1, nullptr, 't'}, {"rate", 1, nullptr, 'r'},    {"cert", 1, nullptr, 'c'},
        {"key", 1, nullptr, 'k'},   {"help", 0, nullptr, 'h'},    {}};
    const char *certificate = nullptr, *key = nullptr, *encoding = "0x08";
    double port = 8080, seconds = 600;
    for (int option; (option = getopt_long(count, arguments, "", options, nullptr)) != -1;) {
        if (option == 'p')
            port = number_up_to(UINT16_MAX, optarg);
        else if (option == 's')
            seconds = number_up_to(1e6, optarg);
        else if (option == 'e')
            encoding = optarg;
        else if (option == 't')
            settings.ticks = (uint32_t)number_up_to(INT32_MAX, optarg);
        else if (option == 'r')
            settings.megabits = number_up_to(1e6, optarg);
        else if (option == 'c')
            certificate = optarg;
        else if (option == 'k')
            key = optarg;
        else {
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? 0 : 2);
        }
    }
    if (optind < count)
        die(arguments[optind], "not an option");
    settings.encoded = strcmp(encoding, "0x08") == 0;
    if (!settings.encoded && strcmp(encoding, "0x01") != 0)
        die(encoding, "the encoding is 0x01 or 0x08");
    server.rules.tls = certificate || key ? load_tls(certificate, key) : nullptr;
    server.rules.end = clock_steady() + (Nanos)(seconds * SECOND);
    return (uint16_t)port;
}

static void end_now(int)
{
    is_told_to_end = 1;
}

static bool must_end(void *)
{
    return is_told_to_end;
}

int main(int count, char **arguments)
{
    uint16_t port = read_options(count, arguments);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGINT, end_now);
    signal(SIGTERM, end_now);
    Error error;
    if (!server_listen(&server, "127.0.0.1", port, &error))
        die("cannot listen", error.text);
    printf("listening on %s://127.0.0.1:%u/global\n", server.rules.tls ? "wss" : "ws", server.port);
    fflush(stdout);
    server_run(&server, (Brake){must_end});
    SSL_CTX_free(server.rules.tls);
    return 0;
}
