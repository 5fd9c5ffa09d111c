#include "dissect/net/http.h"

#include <llhttp.h>

#include "dissect/base/text.h"
#include "dissect/body.h"
#include "dissect/limits.h"

enum {
    MOST_PIPELINED = 256,
    STATUS_SWITCHING = 101,
    STATUS_FINAL = 200,
    STATUS_NO_CONTENT = 204,
    STATUS_PARTIAL = 206,
    STATUS_REDIRECT = 300,
    STATUS_NOT_MODIFIED = 304,
    /* Answers of on_headers_complete. */
    NO_BODY = 1,
    NO_BODY_AND_UPGRADE = 2,
};

typedef struct {
    uint8_t method;
    bool wants_websocket;
    Buffer target;
} Request;

typedef struct {
    llhttp_t parser;
    Http *http;
    Direction from;
    bool in_step, in_body;
    bool may_answer_head; /* a response to a request that was lost, before any of its body */
    Buffer target, name, value, coding;
    Body *body;
    bool websocket; /* the message has "Upgrade: websocket" */
} Half;

struct Http {
    Session *session;
    Stamp now;
    Half halves[2];
    ARRAY(Request) requests; /* not yet answered */
    bool awaits_upgrade;     /* the client's parser rests until the answer */
    Buffer early_client_bytes;
    Upgrade upgrade;
};

bool http_probe(Bytes bytes, Direction *from)
{
    static const char *const methods[] = {"GET /", "GET h",   "GET w",    "POST ",  "HEAD ",
                                          "PUT /", "DELETE ", "OPTIONS ", "PATCH ", "CONNECT "};
    *from = bytes_start_with(bytes, LITERAL("HTTP/1.")) ? FROM_SERVER : FROM_CLIENT;
    for (size_t i = 0; i < COUNT_OF(methods) && *from == FROM_CLIENT; i++)
        if (bytes_start_with(bytes, bytes_of_text(methods[i])))
            return true;
    return *from == FROM_SERVER;
}

static int collect(Buffer *buffer, const char *at, size_t size)
{
    buffer_add(buffer, bytes_head(bytes_of(at, size), LIMIT_HEADER_BYTES - buffer->size));
    return 0;
}

static int on_message_begin(llhttp_t *parser)
{
    Half *half = parser->data;
    half->target.size = half->name.size = half->value.size = half->coding.size = 0;
    half->websocket = false;
    if (half->from == FROM_SERVER)
        half->http->upgrade = (Upgrade){0};
    return 0;
}

static int on_url(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((Half *)parser->data)->target, at, size);
}

static int on_header_field(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((Half *)parser->data)->name, at, size);
}

static int on_header_value(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((Half *)parser->data)->value, at, size);
}

static void read_extensions(Deflate *deflate, Bytes value)
{
    deflate->agreed |= bytes_contain(value, "permessage-deflate");
    deflate->no_takeover[FROM_SERVER] |= bytes_contain(value, "server_no_context_takeover");
    deflate->no_takeover[FROM_CLIENT] |= bytes_contain(value, "client_no_context_takeover");
}

static void read_baseline_mark(Http *http, Bytes value)
{
    if (!bytes_is(bytes_split(&value, ';'), BASELINE_VERSION))
        return;
    http->session->connection->baseline = true;
    http->upgrade.protocol = protocol_by_name(text_trim(value));
}

static int on_header_value_complete(llhttp_t *parser)
{
    Half *half = parser->data;
    Bytes name = buffer_bytes(&half->name), value = text_trim(buffer_bytes(&half->value));
    if (text_equal_fold(name, "upgrade"))
        half->websocket = text_equal_fold(value, "websocket");
    else if (text_equal_fold(name, "content-encoding"))
        collect(&half->coding, (const char *)value.data, value.size);
    else if (half->from == FROM_SERVER && text_equal_fold(name, "sec-websocket-extensions"))
        read_extensions(&half->http->upgrade.deflate, value);
    else if (half->from == FROM_SERVER && text_equal_fold(name, BASELINE_HEADER))
        read_baseline_mark(half->http, value);
    half->name.size = half->value.size = 0;
    return 0;
}

static void drop_oldest_request(Http *http)
{
    buffer_free(&http->requests.items[0].target);
    memmove(http->requests.items, http->requests.items + 1,
            --http->requests.count * sizeof(Request));
}

static int read_request_head(Half *half)
{
    Http *http = half->http;
    bool selected = session_set_path(http->session, buffer_bytes(&half->target));
    if (http->requests.count == MOST_PIPELINED)
        drop_oldest_request(http);
    PUSH(http->requests, (Request){half->parser.method, half->websocket, half->target});
    half->target = (Buffer){0};
    if (selected && (half->parser.content_length || half->parser.flags & F_CHUNKED))
        half->body = body_begin(http->session, FROM_CLIENT, buffer_bytes(&half->coding));
    return 0;
}

static int read_response_head(Half *half)
{
    Http *http = half->http;
    Session *session = http->session;
    int status = half->parser.status_code;
    session->connection->http_responses++;
    if (status < STATUS_FINAL && status != STATUS_SWITCHING)
        return NO_BODY;
    const Request *request = http->requests.count ? http->requests.items : NULL;
    bool selected =
        request ? session_set_path(session, buffer_bytes(&request->target)) : session->selected;
    uint8_t method = request ? request->method : HTTP_GET;
    half->may_answer_head = !request;
    half->websocket |= request && request->wants_websocket;
    if (request)
        drop_oldest_request(http);
    if (status == STATUS_SWITCHING || (method == HTTP_CONNECT && status < STATUS_REDIRECT)) {
        session->selected = selected;
        return NO_BODY_AND_UPGRADE;
    }
    if (method == HTTP_HEAD || status == STATUS_NO_CONTENT || status == STATUS_NOT_MODIFIED)
        return NO_BODY;
    if (selected && status != STATUS_PARTIAL)
        half->body = body_begin(session, FROM_SERVER, buffer_bytes(&half->coding));
    return 0;
}

static int on_headers_complete(llhttp_t *parser)
{
    Half *half = parser->data;
    half->http->session->connection->protocol = &protocol_http;
    half->in_body = true;
    return half->from == FROM_CLIENT ? read_request_head(half) : read_response_head(half);
}

static int on_body(llhttp_t *parser, const char *at, size_t size)
{
    Half *half = parser->data;
    half->may_answer_head = false;
    if (half->body)
        body_feed(half->body, bytes_of(at, size));
    return 0;
}

static void end_body(Half *half, bool whole)
{
    if (half->body)
        body_end(half->body, half->http->now, whole);
    half->body = NULL;
}

static int on_message_complete(llhttp_t *parser)
{
    Half *half = parser->data;
    half->in_body = false;
    end_body(half, true);
    return 0;
}

static const llhttp_settings_t settings = {
    .on_message_begin = on_message_begin,
    .on_url = on_url,
    .on_header_field = on_header_field,
    .on_header_value = on_header_value,
    .on_header_value_complete = on_header_value_complete,
    .on_headers_complete = on_headers_complete,
    .on_body = on_body,
    .on_message_complete = on_message_complete,
};

Http *http_new(Session *session)
{
    Http *http = NEW(Http);
    http->session = session;
    http->halves[FROM_SERVER] = (Half){.http = http, .from = FROM_SERVER};
    http->halves[FROM_CLIENT] = (Half){.http = http, .from = FROM_CLIENT};
    return http;
}

void http_resume(Http *http, Direction from)
{
    Half *half = &http->halves[from];
    end_body(half, false);
    llhttp_init(&half->parser, from == FROM_SERVER ? HTTP_RESPONSE : HTTP_REQUEST, &settings);
    /* An observer takes whatever the two ends took. */
    llhttp_set_lenient_headers(&half->parser, 1);
    llhttp_set_lenient_chunked_length(&half->parser, 1);
    llhttp_set_lenient_keep_alive(&half->parser, 1);
    half->parser.data = half;
    half->in_step = true;
    half->in_body = false;
    if (from == FROM_CLIENT)
        http->awaits_upgrade = false;
}

static HttpResult lose_step(Half *half)
{
    end_body(half, false);
    half->in_step = false;
    return HTTP_NOT_HTTP;
}

static Upgrade upgrade_of(Http *http, bool server_in_step)
{
    Upgrade upgrade = http->upgrade;
    upgrade.in_step[FROM_SERVER] = server_in_step;
    upgrade.in_step[FROM_CLIENT] = http->awaits_upgrade && http->halves[FROM_CLIENT].in_step;
    upgrade.early_client_bytes =
        upgrade.in_step[FROM_CLIENT] ? buffer_bytes(&http->early_client_bytes) : NO_BYTES;
    http->session->from_start = upgrade.in_step[FROM_CLIENT];
    return upgrade;
}

static HttpResult hold_client_bytes(Http *http, Bytes *bytes)
{
    if (http->early_client_bytes.size + bytes->size > LIMIT_HEADER_BYTES)
        return lose_step(&http->halves[FROM_CLIENT]);
    buffer_add(&http->early_client_bytes, *bytes);
    *bytes = NO_BYTES;
    return HTTP_MORE;
}

/* The upgrade was refused, so what the client has sent since is HTTP after all. */
static void resume_client(Http *http, Stamp stamp)
{
    Buffer held = http->early_client_bytes;
    Bytes bytes = buffer_bytes(&held);
    http->early_client_bytes = (Buffer){0};
    http_resume(http, FROM_CLIENT);
    if (bytes.size)
        http_feed(http, FROM_CLIENT, &bytes, stamp, &(Upgrade){0});
    buffer_free(&held);
}

HttpResult http_feed(Http *http, Direction from, Bytes *bytes, Stamp stamp, Upgrade *upgrade)
{
    Half *half = &http->halves[from];
    http->now = stamp;
    if (from == FROM_CLIENT && http->awaits_upgrade)
        return hold_client_bytes(http, bytes);
    if (half->in_body && half->may_answer_head && bytes_start_with(*bytes, LITERAL("HTTP/1.")))
        http_resume(http, from);
    llhttp_errno_t error = llhttp_execute(&half->parser, (const char *)bytes->data, bytes->size);
    if (error == HPE_OK) {
        *bytes = NO_BYTES;
        if (from == FROM_SERVER && http->awaits_upgrade && http->requests.count == 0)
            resume_client(http, stamp);
        return HTTP_MORE;
    }
    if (error != HPE_PAUSED_UPGRADE)
        return lose_step(half);
    *bytes = bytes_skip(
        *bytes, (size_t)((const uint8_t *)llhttp_get_error_pos(&half->parser) - bytes->data));
    if (from == FROM_CLIENT) {
        http->awaits_upgrade = true;
        return hold_client_bytes(http, bytes);
    }
    *upgrade = upgrade_of(http, true);
    return half->websocket && half->parser.status_code == STATUS_SWITCHING ? HTTP_WEBSOCKET
                                                                           : HTTP_TUNNEL;
}

bool http_skip(Http *http, Direction from, uint64_t size, Stamp stamp)
{
    Half *half = &http->halves[from];
    http->now = stamp;
    if (half->body && from == FROM_SERVER)
        http->session->connection->missing = true;
    end_body(half, false);
    /* llhttp counts down what is left of a body or a chunk in this public member. */
    if (half->in_step && half->in_body && size < half->parser.content_length &&
        (half->parser.flags & F_CONTENT_LENGTH)) {
        half->parser.content_length -= size;
        return true;
    }
    http->session->connection->missing = true;
    lose_step(half);
    /* Which request a later response answers is no longer known. */
    while (from == FROM_SERVER && http->requests.count && !http->requests.items[0].wants_websocket)
        drop_oldest_request(http);
    return false;
}

bool http_presume_upgrade(Http *http, Upgrade *upgrade)
{
    if (!http->awaits_upgrade || http->requests.count == 0 || !LAST(http->requests).wants_websocket)
        return false;
    http->session->selected =
        session_set_path(http->session, buffer_bytes(&LAST(http->requests).target));
    *upgrade = upgrade_of(http, false);
    upgrade->deflate = (Deflate){.agreed = true};
    return true;
}

void http_end(Http *http, Direction from, Stamp stamp)
{
    http->now = stamp;
    (void)llhttp_finish(&http->halves[from].parser); /* completes a body that runs to the close */
    end_body(&http->halves[from], false);
}

void http_close(Http *http, Stamp stamp)
{
    http->now = stamp;
    for (Half *half = http->halves; half < http->halves + 2; half++) {
        end_body(half, false);
        buffer_free(&half->target);
        buffer_free(&half->name);
        buffer_free(&half->value);
        buffer_free(&half->coding);
    }
    while (http->requests.count)
        drop_oldest_request(http);
    free(http->requests.items);
    buffer_free(&http->early_client_bytes);
    free(http);
}
