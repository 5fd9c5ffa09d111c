#include "dissect/base/cursor.h"
#include "dissect/base/limits.h"
#include "dissect/transport/http3_state.h"

enum {
    SETTING_TABLE_CAPACITY = 1,
    MOST_EARLY_DATAGRAMS = 256,
};

typedef struct {
    StreamId key;
    Exchange *exchange;
} Tunnel;

Http3 *http3_new(Inlet *inlet)
{
    Http3 *http3 = NEW(Http3);
    http3->inlet = inlet;
    http3->tunnels = TABLE_OF(Tunnel);
    inlet_connection(inlet)->transport = TRANSPORT_MULTIPLEXED_HTTP;
    return http3;
}

bool http3_take_news(Http3 *http3)
{
    bool had_news = http3->has_news;
    http3->has_news = false;
    return had_news;
}

void http3_read_settings(Http3 *http3, Direction from, Bytes settings)
{
    uint64_t capacity = 0;
    for (Cursor cursor = cursor_of(settings); cursor.left;) {
        uint64_t name = cursor_quic_integer(&cursor), value = cursor_quic_integer(&cursor);
        if (name == SETTING_TABLE_CAPACITY)
            capacity = value;
    }
    qpack_set_capacity(&http3->tables[opposite(from)], capacity);
    http3->has_news = true;
}

void http3_add_tunnel(Http3 *http3, StreamId id, Exchange *exchange)
{
    ((Tunnel *)table_obtain(&http3->tunnels, &id, nullptr))->exchange = exchange;
}

void http3_remove_tunnel(Http3 *http3, StreamId id)
{
    table_remove(&http3->tunnels, &id);
}

WebTransport *http3_webtransport(const Http3 *http3, StreamId id)
{
    const Tunnel *tunnel = table_find(&http3->tunnels, &id);
    return tunnel ? exchange_webtransport(tunnel->exchange) : nullptr;
}

/* Returns false if its session may be yet to come. */
static bool pass_datagram(Http3 *http3, Direction from, Bytes bytes, Stamp stamp)
{
    Cursor cursor = cursor_of(bytes);
    StreamId id = cursor_quic_integer(&cursor) * 4;
    WebTransport *webtransport = cursor.overrun ? nullptr : http3_webtransport(http3, id);
    if (!webtransport) {
        session_explain(inlet_session(http3->inlet), CAUSE_UNFOLLOWED);
        return !http3_awaits_request(http3, id);
    }
    inlet_credit(http3->inlet, bytes.size - cursor.left);
    webtransport_datagram(webtransport, from, cursor_rest(&cursor), stamp);
    return true;
}

void http3_datagram(Http3 *http3, Direction from, Bytes bytes, Stamp stamp)
{
    inlet_receive(http3->inlet, bytes.size);
    if (!pass_datagram(http3, from, bytes, stamp) &&
        http3->early_datagrams.count < MOST_EARLY_DATAGRAMS)
        PUSH(http3->early_datagrams,
             (EarlyDatagram){from, stamp, {memory_copy(bytes), bytes.size}});
}

static void retry_early_datagrams(Http3 *http3)
{
    size_t kept = 0;
    FOR_EACH (early, http3->early_datagrams) {
        if (pass_datagram(http3, early->from, early->bytes, early->stamp))
            free((void *)early->bytes.data);
        else
            http3->early_datagrams.items[kept++] = *early;
    }
    http3->early_datagrams.count = kept;
}

bool http3_settle_request(Http3 *http3, StreamId id, Exchange *exchange, Stamp stamp)
{
    if (id % 4 == 0)
        ranges_add(&http3->requests, id / 4);
    http3->has_news = true;
    if (!exchange || !exchange_webtransport(exchange))
        return false;
    if (http3->tunnels.count >= LIMIT_STREAMS) {
        inlet_refuse_stream(http3->inlet, stamp);
        return false;
    }
    http3_add_tunnel(http3, id, exchange);
    retry_early_datagrams(http3);
    return true;
}

static Exchange *tunnel_at(const Http3 *http3, size_t index)
{
    return ((const Tunnel *)table_at(&http3->tunnels, index))->exchange;
}

void http3_end(Http3 *http3, Ending end)
{
    for (size_t i = 0; i < http3->tunnels.count; i++)
        session_end(inlet_session(exchange_inlet(tunnel_at(http3, i))), end);
}

void http3_tick(Http3 *http3, Nanos now)
{
    for (size_t i = 0; i < http3->tunnels.count; i++)
        session_tick(inlet_session(exchange_inlet(tunnel_at(http3, i))), now);
}

void http3_close(Http3 *http3, Stamp stamp)
{
    for (size_t i = 0; i < http3->tunnels.count; i++)
        exchange_close(tunnel_at(http3, i), stamp);
    table_clear(&http3->tunnels);
    FOR_EACH (early, http3->early_datagrams)
        free((void *)early->bytes.data);
    free(http3->early_datagrams.items);
    free(http3->requests.items);
    qpack_lose(&http3->tables[FROM_SERVER]);
    qpack_lose(&http3->tables[FROM_CLIENT]);
    free(http3);
}
