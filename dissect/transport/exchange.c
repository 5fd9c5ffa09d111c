#include "dissect/transport/exchange.h"

#include "dissect/base/limits.h"
#include "dissect/transport/http_body.h"
#include "dissect/transport/websocket_channel.h"

typedef enum {
    PURPOSE_UNKNOWN, /* the request was not read, or asks for a tunnel */
    PURPOSE_BODIES,
    PURPOSE_WEBSOCKET,
    PURPOSE_WEBTRANSPORT,
} Purpose;

typedef struct {
    HttpHead head;
    bool has_head; /* further headers are trailers */
    bool has_gap;
    bool began_body;
    HttpBody *body;
} ExchangeSide;

struct Exchange {
    Inlet *carrier, *inner;
    Transport websocket_transport;
    Purpose purpose, wish; /* the second is what `:protocol` asks for */
    bool is_connect, is_refused;
    ExchangeSide sides[2]; /* by Direction */
    Buffer early_client_bytes;
    WebSocketChannel *websocket;
    WebTransport *webtransport;
};

Exchange *exchange_new(Inlet *carrier, Transport websocket)
{
    Exchange *exchange = NEW(Exchange);
    exchange->carrier = carrier;
    exchange->websocket_transport = websocket;
    return exchange;
}

static void add_pseudo_header(Exchange *exchange, HttpHead *head, Bytes name, Bytes value)
{
    int64_t status;
    if (bytes_is(name, ":path") && head->target.size == 0)
        buffer_add(&head->target, bytes_head(value, LIMIT_HEADER_BYTES));
    else if (bytes_is(name, ":status") && value.size == 3 && text_to_integer(value, &status))
        head->status = (int)status;
    else if (bytes_is(name, ":method"))
        exchange->is_connect = bytes_is(value, "CONNECT");
    else if (bytes_is(name, ":protocol") && text_equal_fold(value, "websocket"))
        exchange->wish = PURPOSE_WEBSOCKET;
    else if (bytes_is(name, ":protocol") && bytes_start_with(value, LITERAL("webtransport")))
        exchange->wish = PURPOSE_WEBTRANSPORT;
}

void exchange_add_header(Exchange *exchange, Direction from, Bytes name, Bytes value)
{
    ExchangeSide *side = &exchange->sides[from];
    /* One byte can name a long header of the table. */
    Allowance *allowance = inlet_allowance(exchange->carrier);
    allowance_spend(allowance, name.size + value.size);
    side->has_gap |= !allowance_is_open(allowance);
    if (side->has_head || !allowance_is_open(allowance))
        return;
    if (bytes_start_with(name, LITERAL(":")))
        add_pseudo_header(exchange, &side->head, name, value);
    else
        http_head_add(&side->head, name, value);
}

static void open_inner(Exchange *exchange, Stamp stamp)
{
    HttpHead *request = &exchange->sides[FROM_CLIENT].head;
    exchange->inner = inlet_open_within(exchange->carrier, stamp);
    session_set_path(inlet_session(exchange->inner), buffer_bytes(&request->target));
    session_keep_secrets(inlet_session(exchange->inner), &request->secrets,
                         buffer_bytes(&request->target));
}

static void read_request(Exchange *exchange, Stamp stamp)
{
    const Buffer *target = &exchange->sides[FROM_CLIENT].head.target;
    if (target->size == 0)
        return;
    if (!exchange->is_connect) {
        exchange->purpose = PURPOSE_BODIES;
        session_set_path(inlet_session(exchange->carrier), buffer_bytes(target));
    } else if (exchange->wish == PURPOSE_WEBSOCKET) {
        exchange->purpose = PURPOSE_WEBSOCKET;
    } else if (exchange->wish == PURPOSE_WEBTRANSPORT &&
               exchange->websocket_transport == TRANSPORT_WEBSOCKET_H3) {
        /* Its streams and datagrams need not wait for the answer. */
        exchange->purpose = PURPOSE_WEBTRANSPORT;
        open_inner(exchange, stamp);
        exchange->webtransport = webtransport_new(exchange->carrier, exchange->inner);
    }
}

static void open_websocket(Exchange *exchange, Stamp stamp)
{
    const ExchangeSide *client = &exchange->sides[FROM_CLIENT],
                       *server = &exchange->sides[FROM_SERVER];
    Upgrade upgrade = {
        deflate_of_response(&server->head),
        .in_step = {[FROM_SERVER] = !server->has_gap, [FROM_CLIENT] = !client->has_gap},
        .early_client_bytes = buffer_bytes(&exchange->early_client_bytes)};
    upgrade.deflate.agreed |= server->has_gap;
    if (!client->has_gap && !server->has_gap)
        handshake_choices_are_sound(&client->head.handshake, &server->head.handshake,
                                    &upgrade.fault);
    open_inner(exchange, stamp);
    inlet_connection(exchange->inner)->transport = exchange->websocket_transport;
    inlet_session(exchange->inner)->from_start = !client->has_gap;
    inlet_hand_over(exchange->carrier, exchange->inner, upgrade.early_client_bytes.size);
    exchange->websocket = websocket_channel_open(exchange->inner, &upgrade, (Hunt *[2]){}, stamp);
}

static void refuse(Exchange *exchange, Stamp stamp)
{
    Bytes target = buffer_bytes(&exchange->sides[FROM_CLIENT].head.target);
    inlet_credit(exchange->carrier, exchange->early_client_bytes.size);
    if (exchange->purpose != PURPOSE_WEBSOCKET && exchange->purpose != PURPOSE_WEBTRANSPORT)
        return;
    session_set_path(inlet_session(exchange->carrier), target);
    inlet_report_refused_upgrade(exchange->carrier, target,
                                 exchange->sides[FROM_SERVER].head.status, stamp);
}

static void read_response(Exchange *exchange, Stamp stamp)
{
    inlet_connection(exchange->carrier)->http_responses++;
    exchange->is_refused =
        exchange->is_connect && exchange->sides[FROM_SERVER].head.status >= STATUS_REDIRECT;
    if (exchange->is_refused)
        refuse(exchange, stamp);
    else if (exchange->purpose == PURPOSE_WEBSOCKET)
        open_websocket(exchange, stamp);
    else if (exchange->purpose == PURPOSE_WEBTRANSPORT)
        webtransport_begin(exchange->webtransport, stamp);
}

void exchange_end_headers(Exchange *exchange, Direction from, bool whole, Stamp stamp)
{
    ExchangeSide *side = &exchange->sides[from];
    if (side->has_head)
        return;
    side->has_gap |= !whole;
    if (from == FROM_SERVER && side->head.status > 0 && side->head.status < STATUS_OK) {
        http_head_free(&side->head);
        return;
    }
    side->has_head = true;
    if (from == FROM_CLIENT)
        read_request(exchange, stamp);
    else
        read_response(exchange, stamp);
}

void exchange_presume_request(Exchange *exchange)
{
    exchange->purpose = PURPOSE_BODIES;
    exchange->sides[FROM_CLIENT].has_head = true;
}

static void feed_body(Exchange *exchange, Direction from, Bytes bytes)
{
    ExchangeSide *side = &exchange->sides[from];
    Inlet *carrier = exchange->carrier;
    Bytes target = buffer_bytes(&exchange->sides[FROM_CLIENT].head.target);
    if (!side->began_body && (target.size ? session_set_path(inlet_session(carrier), target)
                                          : inlet_session(carrier)->selected))
        side->body = body_begin(carrier, from, &side->head);
    side->began_body = true;
    if (side->body)
        body_feed(side->body, bytes);
    inlet_credit(carrier, bytes.size);
}

static void end_body(ExchangeSide *side, BodyEnd end, Stamp stamp)
{
    if (side->body)
        body_end(side->body, stamp, end);
    side->body = nullptr;
}

static void hold_early_bytes(Exchange *exchange, Bytes bytes)
{
    ExchangeSide *client = &exchange->sides[FROM_CLIENT];
    client->has_gap |= exchange->early_client_bytes.size + bytes.size > LIMIT_HEADER_BYTES;
    if (!client->has_gap)
        buffer_add(&exchange->early_client_bytes, bytes);
    else
        exchange->early_client_bytes.size = 0;
}

void exchange_data(Exchange *exchange, Direction from, Bytes bytes, Stamp stamp)
{
    if (!exchange->sides[from].has_head)
        exchange_end_headers(exchange, from, false, stamp);
    if (exchange->websocket) {
        inlet_hand_over(exchange->carrier, exchange->inner, bytes.size);
        websocket_channel_feed(exchange->websocket, from, bytes, stamp);
    } else if (exchange->is_refused) {
        inlet_credit(exchange->carrier, bytes.size);
    } else if (exchange->purpose == PURPOSE_WEBSOCKET && from == FROM_CLIENT) {
        hold_early_bytes(exchange, bytes);
    } else if (exchange->purpose == PURPOSE_WEBTRANSPORT && !exchange->sides[from].has_gap) {
        webtransport_capsules(exchange->webtransport, from, bytes, stamp);
    } else if (exchange->purpose == PURPOSE_BODIES && !exchange->sides[from].has_gap) {
        feed_body(exchange, from, bytes);
    } else {
        session_explain(inlet_session(exchange->carrier), CAUSE_UNFOLLOWED);
    }
}

void exchange_skip(Exchange *exchange, Direction from, uint64_t size, Stamp stamp)
{
    exchange->sides[from].has_gap = true;
    end_body(&exchange->sides[from], BODY_CUT, stamp);
    if (from == FROM_CLIENT)
        exchange->early_client_bytes.size = 0;
    if (exchange->purpose == PURPOSE_WEBSOCKET && from == FROM_SERVER)
        exchange_end_headers(exchange, from, false, stamp); /* the answer may have been in it */
    if (!exchange->websocket)
        return;
    session_explain(inlet_session(exchange->inner), CAUSE_GAP);
    websocket_channel_skip(exchange->websocket, from, size);
}

void exchange_end(Exchange *exchange, Direction from, StreamEnd end, Stamp stamp)
{
    end_body(&exchange->sides[from], end == STREAM_FINISHED ? BODY_WHOLE : BODY_CUT, stamp);
    if (exchange->websocket)
        websocket_channel_conclude(exchange->websocket, from);
    if (exchange->inner)
        session_end(inlet_session(exchange->inner),
                    (Ending){end == STREAM_FINISHED ? END_FIN : END_RESET, from,
                             .is_fault = end == STREAM_FAILED});
}

Inlet *exchange_inlet(const Exchange *exchange)
{
    return exchange->inner;
}

WebTransport *exchange_webtransport(const Exchange *exchange)
{
    return exchange->webtransport;
}

void exchange_close(Exchange *exchange, Stamp stamp)
{
    if (exchange->websocket)
        websocket_channel_close(exchange->websocket, stamp);
    if (exchange->webtransport)
        webtransport_free(exchange->webtransport);
    if (exchange->inner)
        inlet_close(exchange->inner);
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        end_body(&exchange->sides[from], BODY_CUT, stamp);
        http_head_free(&exchange->sides[from].head);
    }
    buffer_free(&exchange->early_client_bytes);
    free(exchange);
}
