#include "dissect/transport/http.h"

#include <llhttp.h>

#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/transport/http_body.h"

enum {
    MOST_PIPELINED = 256,
    /* Answers of on_headers_complete. */
    NO_BODY = 1,
    NO_BODY_AND_UPGRADE = 2,
};

typedef struct {
    uint8_t method;
    HttpHead head;
} Request;

typedef struct {
    llhttp_t parser;
    Http *http;
    Direction from;
    bool in_step, in_body;
    bool may_answer_head; /* a response to a request that was lost, before any of its body */
    Buffer name, value;
    HttpHead head;
    HttpBody *body;
} HttpHalf;

struct Http {
    Inlet *inlet;
    Stamp now;
    HttpHalf halves[2];
    ARRAY(Request) requests; /* not yet answered */
    bool awaits_upgrade;     /* the client's parser rests until the answer */
    Buffer early_client_bytes;
    Upgrade upgrade; /* as the latest response agreed it */
    bool to_websocket;
    bool out_of_turn; /* after a gap, a response may be taken for another request's */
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
    HttpHalf *half = parser->data;
    half->name.size = half->value.size = 0;
    http_head_free(&half->head);
    return 0;
}

static int on_url(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((HttpHalf *)parser->data)->head.target, at, size);
}

static int on_header_field(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((HttpHalf *)parser->data)->name, at, size);
}

static int on_header_value(llhttp_t *parser, const char *at, size_t size)
{
    return collect(&((HttpHalf *)parser->data)->value, at, size);
}

static int on_header_value_complete(llhttp_t *parser)
{
    HttpHalf *half = parser->data;
    http_head_add(&half->head, buffer_bytes(&half->name), buffer_bytes(&half->value));
    half->name.size = half->value.size = 0;
    return 0;
}

static void drop_oldest_request(Http *http)
{
    http_head_free(&http->requests.items[0].head);
    memmove(http->requests.items, http->requests.items + 1,
            --http->requests.count * sizeof(Request));
}

static bool wants_websocket(const Request *request)
{
    return request->head.handshake.upgrades_to_websocket;
}

static int read_request_head(HttpHalf *half)
{
    Http *http = half->http;
    bool selected = session_set_path(inlet_session(http->inlet), buffer_bytes(&half->head.target));
    if (selected && (half->parser.content_length || half->parser.flags & F_CHUNKED))
        half->body = body_begin(http->inlet, FROM_CLIENT, &half->head);
    if (http->requests.count == MOST_PIPELINED)
        drop_oldest_request(http);
    PUSH(http->requests, (Request){half->parser.method, half->head});
    half->head = (HttpHead){};
    return 0;
}

/* From here on the connection belongs to this request alone. */
static void adopt_request(Session *session, Request *request)
{
    Bytes target = buffer_bytes(&request->head.target);
    session->selected = session_set_path(session, target);
    session_keep_secrets(session, &request->head.secrets, target);
}

/* `request` is null if it was not captured. */
static void read_upgrade(Http *http, Request *request, const HttpHead *response)
{

    Bytes mark = buffer_bytes(&response->baseline);
    Upgrade *upgrade = &http->upgrade;
    *upgrade = (Upgrade){deflate_of_response(response)};
    if (bytes_is(bytes_split(&mark, ';'), BASELINE_VERSION)) {
        inlet_connection(http->inlet)->baseline = true;
        upgrade->protocol = protocol_by_name(text_trim(mark));
    }
    http->to_websocket =
        response->status == STATUS_SWITCHING &&
        (response->handshake.upgrades_to_websocket || (request && wants_websocket(request)));
    if (request)
        adopt_request(inlet_session(http->inlet), request);
    if (request && http->to_websocket && !http->out_of_turn)
        handshake_is_sound(&request->head.handshake, &response->handshake, &upgrade->fault);
}

static int read_answer_to(HttpHalf *half, Request *request)
{
    Inlet *inlet = half->http->inlet;
    int status = half->head.status;
    uint8_t method = request ? request->method : HTTP_GET;
    if (status == STATUS_SWITCHING || (method == HTTP_CONNECT && status < STATUS_REDIRECT)) {
        read_upgrade(half->http, request, &half->head);
        return NO_BODY_AND_UPGRADE;
    }
    bool selected =
        request ? session_set_path(inlet_session(inlet), buffer_bytes(&request->head.target))
                : inlet_session(inlet)->selected;
    if (request && wants_websocket(request) && !half->http->out_of_turn)
        inlet_report_refused_upgrade(inlet, buffer_bytes(&request->head.target), status,
                                     half->http->now);
    if (method == HTTP_HEAD || status == STATUS_NO_CONTENT || status == STATUS_NOT_MODIFIED)
        return NO_BODY;
    if (selected)
        half->body = body_begin(inlet, FROM_SERVER, &half->head);
    return 0;
}

static int read_response_head(HttpHalf *half)
{
    Http *http = half->http;
    half->head.status = half->parser.status_code;
    inlet_connection(http->inlet)->http_responses++;
    if (half->head.status < STATUS_OK && half->head.status != STATUS_SWITCHING)
        return NO_BODY;
    half->may_answer_head = http->requests.count == 0;
    if (half->may_answer_head)
        return read_answer_to(half, nullptr);
    int answer = read_answer_to(half, http->requests.items);
    drop_oldest_request(http);
    return answer;
}

static int on_headers_complete(llhttp_t *parser)
{
    HttpHalf *half = parser->data;
    inlet_connection(half->http->inlet)->transport = TRANSPORT_HTTP;
    half->in_body = true;
    return half->from == FROM_CLIENT ? read_request_head(half) : read_response_head(half);
}

static int on_body(llhttp_t *parser, const char *at, size_t size)
{
    HttpHalf *half = parser->data;
    half->may_answer_head = false;
    if (half->body)
        body_feed(half->body, bytes_of(at, size));
    return 0;
}

static void end_body(HttpHalf *half, BodyEnd end)
{
    if (half->body)
        body_end(half->body, half->http->now, end);
    half->body = nullptr;
}

static int on_message_complete(llhttp_t *parser)
{
    HttpHalf *half = parser->data;
    half->in_body = false;
    end_body(half, BODY_WHOLE);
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

Http *http_new(Inlet *inlet)
{
    Http *http = NEW(Http);
    http->inlet = inlet;
    http->halves[FROM_SERVER] = (HttpHalf){.http = http, .from = FROM_SERVER};
    http->halves[FROM_CLIENT] = (HttpHalf){.http = http, .from = FROM_CLIENT};
    return http;
}

static void start_parser(HttpHalf *half, llhttp_type_t type, const llhttp_settings_t *callbacks)
{
    llhttp_init(&half->parser, type, callbacks);
    /* An observer takes whatever the two ends took. */
    llhttp_set_lenient_headers(&half->parser, 1);
    llhttp_set_lenient_chunked_length(&half->parser, 1);
    llhttp_set_lenient_keep_alive(&half->parser, 1);
    half->parser.data = half;
}

void http_resume(Http *http, Direction from)
{
    HttpHalf *half = &http->halves[from];
    end_body(half, BODY_CUT);
    start_parser(half, from == FROM_SERVER ? HTTP_RESPONSE : HTTP_REQUEST, &settings);
    half->in_step = true;
    half->in_body = false;
    if (from == FROM_CLIENT)
        http->awaits_upgrade = false;
}

static HttpResult lose_step(HttpHalf *half)
{
    end_body(half, BODY_CUT);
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
    inlet_session(http->inlet)->from_start = upgrade.in_step[FROM_CLIENT];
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
    http->early_client_bytes = (Buffer){};
    http_resume(http, FROM_CLIENT);
    if (bytes.size)
        http_feed(http, FROM_CLIENT, &bytes, stamp, &(Upgrade){});
    buffer_free(&held);
}

/* For a parser that has paused. */
static size_t bytes_parsed(const llhttp_t *parser, Bytes bytes)
{
    return (size_t)((const uint8_t *)llhttp_get_error_pos(parser) - bytes.data);
}

HttpResult http_feed(Http *http, Direction from, Bytes *bytes, Stamp stamp, Upgrade *upgrade)
{
    HttpHalf *half = &http->halves[from];
    http->now = stamp;
    if (from == FROM_CLIENT && http->awaits_upgrade)
        return hold_client_bytes(http, bytes);
    if (half->in_body && half->may_answer_head && bytes_start_with(*bytes, LITERAL("HTTP/1.")))
        http_resume(http, from);
    llhttp_errno_t error = llhttp_execute(&half->parser, (const char *)bytes->data, bytes->size);
    if (error == HPE_OK) {
        inlet_credit(http->inlet, bytes->size);
        *bytes = NO_BYTES;
        if (from == FROM_SERVER && http->awaits_upgrade && http->requests.count == 0)
            resume_client(http, stamp);
        return HTTP_MORE;
    }
    if (error != HPE_PAUSED_UPGRADE)
        return lose_step(half);
    size_t used = bytes_parsed(&half->parser, *bytes);
    inlet_credit(http->inlet, used);
    *bytes = bytes_skip(*bytes, used);
    if (from == FROM_CLIENT) {
        http->awaits_upgrade = true;
        return hold_client_bytes(http, bytes);
    }
    *upgrade = upgrade_of(http, true);
    return http->to_websocket ? HTTP_WEBSOCKET : HTTP_TUNNEL;
}

bool http_skip(Http *http, Direction from, uint64_t size, Stamp stamp)
{
    HttpHalf *half = &http->halves[from];
    http->now = stamp;

    end_body(half, BODY_CUT);
    /* llhttp counts down what is left of a body or a chunk in this public member. */
    if (half->in_step && half->in_body && size < half->parser.content_length &&
        (half->parser.flags & F_CONTENT_LENGTH)) {
        half->parser.content_length -= size;
        return true;
    }
    http->out_of_turn = true;
    lose_step(half);
    /* Which request a later response answers is no longer known. */
    while (from == FROM_SERVER && http->requests.count && !wants_websocket(http->requests.items))
        drop_oldest_request(http);
    return false;
}

bool http_presume_upgrade(Http *http, Upgrade *upgrade)
{
    if (!http->awaits_upgrade || http->requests.count == 0 ||
        !wants_websocket(&LAST(http->requests)))
        return false;
    adopt_request(inlet_session(http->inlet), &LAST(http->requests));
    http->upgrade = (Upgrade){.deflate = {.agreed = true}};
    *upgrade = upgrade_of(http, false);

    return true;
}

void http_end(Http *http, Direction from, Stamp stamp)
{
    http->now = stamp;
    (void)llhttp_finish(&http->halves[from].parser); /* completes a body that runs to the close */
    end_body(&http->halves[from], BODY_CUT);
}

void http_close(Http *http, Stamp stamp)
{
    http->now = stamp;
    for (HttpHalf *half = http->halves; half < http->halves + 2; half++) {
        end_body(half, BODY_CUT);
        http_head_free(&half->head);
        buffer_free(&half->name);
        buffer_free(&half->value);
    }
    while (http->requests.count)
        drop_oldest_request(http);
    free(http->requests.items);
    buffer_free(&http->early_client_bytes);
    free(http);
}

static int on_answer_head(llhttp_t *parser)
{
    HttpHalf *half = parser->data;
    half->head.status = parser->status_code;
    bool is_final = half->head.status >= STATUS_OK || half->head.status == STATUS_SWITCHING;
    return is_final ? NO_BODY_AND_UPGRADE : NO_BODY; /* the first makes the parser pause */
}

size_t http_read_answer(Bytes bytes, HttpHead *head)
{
    static const llhttp_settings_t head_only = {
        .on_message_begin = on_message_begin,
        .on_header_field = on_header_field,
        .on_header_value = on_header_value,
        .on_header_value_complete = on_header_value_complete,
        .on_headers_complete = on_answer_head,
    };
    HttpHalf half = {.head = *head};
    start_parser(&half, HTTP_RESPONSE, &head_only);
    llhttp_errno_t error = llhttp_execute(&half.parser, (const char *)bytes.data, bytes.size);
    *head = half.head;
    buffer_free(&half.name);
    buffer_free(&half.value);
    if (error != HPE_OK && error != HPE_PAUSED_UPGRADE)
        head->status = -1;
    return error == HPE_PAUSED_UPGRADE ? bytes_parsed(&half.parser, bytes) : 0;
}
