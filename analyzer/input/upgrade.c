#include "analyzer/input/upgrade.h"

#include <ctype.h>
#include <errno.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "analyzer/encode/traffic.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "dissect/base/url.h"
#include "dissect/transport/http.h"

enum {
    CONNECT_SECONDS = 5,
    STATUS_BAD_REQUEST = 400,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
};

typedef struct {
    Url url;
    Bytes host; /* as the Host header has it */
    Phrase key;
    Buffer headers; /* further lines */
    Handshake handshake;
} UpgradeRequest;

bool upgrade_check_header(const char *line, Error *error)
{
    static const char *const own[] = {"Upgrade", "Connection", "Sec-WebSocket-Key",
                                      "Sec-WebSocket-Version"};
    Bytes value = bytes_of_text(line), name = bytes_split(&value, ':');
    bool is_sound = name.size && name.size < strlen(line) && !strpbrk(line, "\r\n");
    for (size_t i = 0; i < name.size; i++)
        is_sound &= isalnum(name.data[i]) || strchr("!#$%&'*+-.^_`|~", name.data[i]);
    if (!is_sound)
        return fail(error, "--header: expected one line of the form 'Name: value'");
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (text_equal_fold(name, own[i]))
            return fail(error, "--header: %s is part of the upgrade, and cannot be given", own[i]);
    return true;
}

/* RFC 7617. */
static void add_basic_credentials(UpgradeRequest *offer, Secrets *secrets)
{
    Buffer plain = {}, encoded = {};
    url_add_decoded(&plain, offer->url.credentials);
    if (!bytes_contain(offer->url.credentials, ":"))
        buffer_add_byte(&plain, ':');
    encoded.size = (size_t)EVP_EncodeBlock(buffer_room(&encoded, 2 * plain.size + 8), plain.data,
                                           (int)plain.size);
    buffer_printf(&offer->headers, "Authorization: Basic %s\r\n", buffer_text(&encoded));
    secrets_add_credential(secrets, buffer_bytes(&encoded));
    buffer_free(&plain);
    buffer_free(&encoded);
}

static bool add_headers(UpgradeRequest *offer, const Strings *lines, Secrets *secrets, Error *error)
{
    FOR_EACH (line, *lines) {
        Bytes value = bytes_of_text(*line), name = bytes_split(&value, ':');
        value = text_trim(value);
        if (text_equal_fold(name, "authorization") && offer->url.credentials.size)
            return fail(error, "give credentials either in the URL or with --header, not both");
        if (text_equal_fold(name, "host")) {
            offer->host = value;
            continue;
        }
        buffer_printf(&offer->headers, "%.*s: %.*s\r\n", PRINT_BYTES(name), PRINT_BYTES(value));
        handshake_add_header(&offer->handshake, name, value);
        secrets_add_header(secrets, name, value);
        if (!text_contains_fold(name, "sec-websocket-") && !text_equal_fold(name, "origin"))
            secrets_add_credential(secrets, value);
    }
    if (offer->url.credentials.size)
        add_basic_credentials(offer, secrets);
    return true;
}

static void make_key(UpgradeRequest *offer)
{
    uint8_t nonce[16] = {};
    RAND_bytes(nonce, sizeof nonce);
    EVP_EncodeBlock((uint8_t *)offer->key.text, nonce, sizeof nonce);
    handshake_add_header(&offer->handshake, LITERAL("Sec-WebSocket-Key"),
                         bytes_of_text(offer->key.text));
}

static void add_request(Buffer *out, const UpgradeRequest *offer, Bytes host, bool show_secrets,
                        const char *headers)
{
    Buffer plain = {}, target = {};
    url_add_target(&plain, offer->url.target, show_secrets);
    url_add_encoded(&target, buffer_bytes(&plain), true);
    encode_upgrade_request(out, host, buffer_bytes(&target), offer->key.text, headers);
    buffer_free(&plain);
    buffer_free(&target);
}

static bool send_request(UpgradeRequest *offer, const InputOptions *options, Upgraded *upgraded,
                         Nanos deadline, Error *error)
{
    char *host = memory_copy(offer->url.host), *port = memory_copy(offer->url.port);
    upgraded->client =
        client_socket_connect(&(SocketTarget){host, port, offer->url.secure, options->ca_path,
                                              deadline, options->only_loopback},
                              error);
    free(host);
    free(port);
    if (!upgraded->client)
        return false;
    Buffer request = {};
    add_request(&request, offer, offer->host, true, buffer_text(&offer->headers));
    upgraded->request_time = clock_wall();
    bool sent = client_socket_send(upgraded->client, buffer_bytes(&request), deadline) ||
                fail(error, "cannot send the upgrade: %s", strerror(errno));
    buffer_free(&request);
    return sent;
}

/* Returns the size of the head, or 0. */
static size_t await_answer(Upgraded *upgraded, HttpHead *head, Nanos deadline, Error *error)
{
    size_t size;
    while ((size = http_read_answer(buffer_bytes(&upgraded->received), head)) == 0) {
        if (head->status < 0 || upgraded->received.size > LIMIT_HEADER_BYTES)
            return fail(error, "the server's answer is not HTTP; if it speaks TLS, use wss://");
        Reception status =
            client_socket_receive(upgraded->client, &upgraded->received, LIMIT_HEADER_BYTES);
        if (status == RECEIVED_END)
            return fail(
                error,
                "the server closed the connection without answering; if it speaks TLS, use wss://");
        if (status == RECEIVED_NOTHING_YET && !client_socket_await(upgraded->client, deadline))
            return fail(error, "the server did not answer the upgrade: %s", strerror(errno));
    }
    return size;
}

static const char *advice_on(int status)
{
    if (status == STATUS_UNAUTHORIZED || status == STATUS_FORBIDDEN)
        return "check the credentials, which go in the URL or in --header";
    if (status >= STATUS_REDIRECT && status < STATUS_BAD_REQUEST)
        return "redirects are not followed, so give the final URL";
    return "check the path";
}

static bool check_answer(const UpgradeRequest *offer, const HttpHead *head, Upgraded *upgraded,
                         Error *error)
{
    Phrase why;
    if (head->status == STATUS_SWITCHING)
        return handshake_is_sound(&offer->handshake, &head->handshake, &why) ||
               fail(error, "browsers refuse the server's 101: %s", why.text);
    secrets_mask(&upgraded->secrets, upgraded->received.data, upgraded->received.size, true);
    Bytes rest = buffer_bytes(&upgraded->received), line = text_trim(bytes_split(&rest, '\n'));
    return fail(error, "the server refused the upgrade with %s; %s", text_quote(line).text,
                advice_on(head->status));
}

/* Of all the headers, only the extensions bear on how the frames are read. */
static void record(const UpgradeRequest *offer, const HttpHead *head, bool show_secrets,
                   Upgraded *upgraded)
{
    Buffer headers = {};
    if (head->handshake.extensions.size)
        buffer_printf(&headers, "Sec-WebSocket-Extensions: %.*s\r\n",
                      PRINT_BYTES(head->handshake.extensions));
    add_request(&upgraded->request, offer, offer->url.authority, show_secrets,
                buffer_text(&headers));
    encode_upgrade_response(&upgraded->response, bytes_of_text(offer->key.text),
                            buffer_text(&headers));
    buffer_free(&headers);
}

static bool read_answer(const UpgradeRequest *offer, const InputOptions *options,
                        Upgraded *upgraded, Nanos deadline, Error *error)
{
    HttpHead head = {};
    size_t size = await_answer(upgraded, &head, deadline, error);
    upgraded->has_answered = size > 0;
    bool accepted = size && check_answer(offer, &head, upgraded, error);
    if (accepted) {
        buffer_drop_front(&upgraded->received, size);
        record(offer, &head, options->dissect.show_secrets, upgraded);
    }
    http_head_free(&head);
    return accepted;
}

bool upgrade_url(const InputOptions *options, Upgraded *upgraded, Error *error)
{
    *upgraded = (Upgraded){};
    Bytes name = bytes_of_text(options->names[0]);
    UpgradeRequest offer = {.url = url_parse(name)};
    offer.host = offer.url.authority;
    if (!text_contains_fold(offer.url.scheme, "ws") || offer.url.host.size == 0)
        return fail(error, "a URL must be like ws://HOST:PORT/PATH or wss://...; for a file on the "
                           "web, use: curl -s URL | spritecap -");
    make_key(&offer);
    secrets_add_url(&upgraded->secrets, name);
    Nanos deadline =
        clock_steady() + (options->patience ? options->patience : CONNECT_SECONDS * SECOND);
    bool done = add_headers(&offer, &options->headers, &upgraded->secrets, error) &&
                send_request(&offer, options, upgraded, deadline, error) &&
                read_answer(&offer, options, upgraded, deadline, error);
    if (options->dissect.show_secrets)
        secrets_free(&upgraded->secrets);
    buffer_free(&offer.headers);
    handshake_free(&offer.handshake);
    return done;
}

void upgraded_free(Upgraded *upgraded)
{
    client_socket_free(upgraded->client);
    secrets_free(&upgraded->secrets);
    buffer_free(&upgraded->request);
    buffer_free(&upgraded->response);
    buffer_free(&upgraded->received);
}

void add_client_frame(Buffer *out, uint8_t opcode, Bytes payload)
{
    uint8_t mask[4] = {};
    RAND_bytes(mask, sizeof mask);
    encode_websocket_frame(out, opcode, payload, mask);
}
