/* A ws:// or wss:// URL, joined as a viewer. What passes is turned into frames, so it is read and
 * recorded exactly as a capture is. */
#include <errno.h>
#include <strings.h>

#include <openssl/evp.h>
#include <openssl/rand.h>

#include "analyzer/encode/wire.h"
#include "analyzer/source/link.h"
#include "analyzer/source/source.h"
#include "analyzer/units.h"
#include "dissect/limits.h"
#include "dissect/net/websocket_frame.h"
#include "dissect/sprite/parse.h"

enum {
    SEGMENT_BYTES = 60000,
    CONNECT_SECONDS = 5,
};

typedef struct {
    Source source;
    Dissector *dissector;
    Link *link;
    TcpWriter writer;
    uint64_t frames;
    Buffer request, received, unsent, frame; /* `request` is as it is to be recorded */
    Nanos request_time;
} Url;

bool name_is_url(const char *name)
{
    return strncasecmp(name, "ws://", 5) == 0 || strncasecmp(name, "wss://", 6) == 0 ||
           strncasecmp(name, "http://", 7) == 0 || strncasecmp(name, "https://", 8) == 0;
}

static void emit(void *context, const Segment *segment)
{
    Url *url = context;
    url->frame.size = 0;
    encode_segment(&url->frame, segment);
    allowance_earn(dissector_allowance(url->dissector), segment->payload.size);
    dissector_frame(url->dissector, &(Frame){{++url->frames, segment->stamp.time},
                                             LINK_RAW,
                                             buffer_bytes(&url->frame),
                                             (uint32_t)url->frame.size});
}

static void queue_frame(Url *url, uint8_t opcode, Bytes payload)
{
    uint8_t mask[4] = {0};
    RAND_bytes(mask, sizeof mask);
    encode_websocket_frame(&url->unsent, opcode, payload, mask);
}

static void answer_ping(Source *source, Bytes payload)
{
    queue_frame((Url *)source, OPCODE_PONG, payload);
}

static void send_queued(Url *url)
{
    Buffer queued = url->unsent;
    url->unsent = (Buffer){0};
    if (queued.size && link_send(url->link, buffer_bytes(&queued), clock_steady() + SECOND))
        tcp_writer_send(&url->writer, FROM_CLIENT, buffer_bytes(&queued), clock_wall());
    buffer_free(&queued);
}

static RunStatus step(Source *source, Error *error)
{
    (void)error;
    Url *url = (Url *)source;
    if (url->frames == 0) {
        tcp_writer_connect(&url->writer, url->request_time);
        tcp_writer_send(&url->writer, FROM_CLIENT, buffer_bytes(&url->request), url->request_time);
    }
    LinkStatus status = url->received.size ? LINK_GOT
                        : source->stopping ? LINK_NOTHING_YET
                                           : link_receive(url->link, &url->received, SEGMENT_BYTES);
    Nanos now = clock_wall();
    tcp_writer_send(&url->writer, FROM_SERVER, buffer_bytes(&url->received), now);
    url->received.size = 0;
    send_queued(url);
    if (status == LINK_GOT)
        return RUN_BUSY;
    /* Leaving is not recorded as a close, which would vouch for an init that may not be whole. */
    if (status == LINK_CLOSED)
        tcp_writer_close(&url->writer, now);
    else if (source->stopping)
        tcp_writer_acknowledge(&url->writer, FROM_CLIENT, now);
    else
        dissector_tick(url->dissector, now);
    return status == LINK_CLOSED || source->stopping ? RUN_DONE : RUN_IDLE;
}

static void free_url(Source *source)
{
    Url *url = (Url *)source;
    link_free(url->link);
    buffer_free(&url->request);
    buffer_free(&url->received);
    buffer_free(&url->unsent);
    buffer_free(&url->frame);
    free(url);
}

static Link *connect_to(const InputOptions *options, Bytes authority, Nanos deadline, Error *error)
{
    bool secure = strncasecmp(options->names[0], "wss", 3) == 0,
         bracketed = bytes_start_with(authority, LITERAL("["));
    Bytes port = bytes_skip(authority, bracketed);
    char *host = memory_copy(bytes_split(&port, bracketed ? ']' : ':'));
    char *service =
        memory_copy(port.size ? bytes_skip(port, bracketed) : bytes_of_text(secure ? "443" : "80"));
    Link *link =
        link_connect(&(LinkTarget){host, service, secure, options->ca_path, deadline}, error);
    free(host);
    free(service);
    return link;
}

/* What may not stand in a request line is percent-encoded, as a browser does. */
static void add_request(Buffer *out, Bytes name, bool show_secrets, const char *key)
{
    Buffer path = {0}, target = {0};
    text_add_path(&path, name, show_secrets);
    for (size_t i = 0; i < path.size; i++)
        buffer_printf(&target, path.data[i] > ' ' && path.data[i] < 0x7f ? "%c" : "%%%02X",
                      path.data[i]);
    encode_upgrade_request(out, text_url_host(name), buffer_bytes(&target), key);
    buffer_free(&path);
    buffer_free(&target);
}

static bool read_answer(Url *url, const char *key, Nanos deadline, Error *error)
{
    while (!bytes_contain(buffer_bytes(&url->received), "\r\n\r\n") &&
           url->received.size < LIMIT_HEADER_BYTES) {
        LinkStatus status = link_receive(url->link, &url->received, SEGMENT_BYTES);
        if (status == LINK_CLOSED)
            return fail(
                error,
                "the server closed the connection without answering; if it speaks TLS, use wss://");
        if (status == LINK_NOTHING_YET && !link_await(url->link, deadline))
            return fail(error, "the server did not answer the upgrade: %s", strerror(errno));
    }
    Bytes answer = buffer_bytes(&url->received), status = bytes_split(&answer, '\r');
    if (!bytes_start_with(status, LITERAL("HTTP/1.1 101")))
        return fail(error, "the server refused the upgrade with %s; check the path",
                    text_quote(status).text);
    return bytes_contain(answer, websocket_accept(bytes_of_text(key)).text) ||
           fail(error, "the server's answer has a wrong Sec-WebSocket-Accept");
}

static bool upgrade(Url *url, const InputOptions *options, Nanos deadline, Error *error)
{
    uint8_t nonce[16] = {0};
    char key[32];
    RAND_bytes(nonce, sizeof nonce);
    EVP_EncodeBlock((uint8_t *)key, nonce, sizeof nonce);
    Bytes name = bytes_of_text(options->names[0]);
    add_request(&url->request, name, true, key);
    url->request_time = clock_wall();
    if (!link_send(url->link, buffer_bytes(&url->request), deadline))
        return fail(error, "cannot send the upgrade: %s", strerror(errno));
    url->request.size = 0;
    add_request(&url->request, name, options->dissect.show_secrets, key);
    if (!read_answer(url, key, deadline, error))
        return false;
    if (options->sprites_off)
        queue_frame(url, OPCODE_BINARY,
                    bytes_of((uint8_t[]){sprite_type_byte(MESSAGE_SPRITES_OFF)}, 1));
    return true;
}

Source *url_open(const InputOptions *options, Dissector *dissector, Error *error)
{
    Bytes authority = text_url_host(bytes_of_text(options->names[0]));
    if (strncasecmp(options->names[0], "ws", 2) != 0 || authority.size == 0) {
        fail(error, "a URL must be like ws://HOST:PORT/PATH or wss://...; for a file on the web, "
                    "use: curl -s URL | spritecap -");
        return NULL;
    }
    Url *url = NEW(Url);
    Nanos deadline = clock_steady() + CONNECT_SECONDS * SECOND;
    url->link = connect_to(options, authority, deadline, error);
    if (!url->link || !upgrade(url, options, deadline, error)) {
        free_url(&url->source);
        return NULL;
    }
    url->source = (Source){.step = step,
                           .free = free_url,
                           .ping = answer_ping,
                           .fd = link_fd(url->link),
                           .progress = -1,
                           .live = true};
    url->dissector = dissector;
    url->writer =
        (TcpWriter){{link_socket(url->link, FROM_SERVER), link_socket(url->link, FROM_CLIENT)},
                    SEGMENT_BYTES,
                    emit,
                    url};
    return &url->source;
}
