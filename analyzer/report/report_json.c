#include "analyzer/report/report_json.h"

#include "dissect/records/protocol.h"

Nanos init_duration(const Connection *connection)
{
    return connection->init.packets
               ? GREATER(connection->init.last_time - connection->upgrade_time, 0)
               : 0;
}

Nanos init_duration_on_slow_link(const Connection *connection)
{
    uint64_t bytes =
        connection->init.wire_bytes ? connection->init.wire_bytes : connection->init.bytes;
    return (Nanos)bytes * (8 * SECOND / SLOW_LINK_BITS_A_SECOND);
}

static void put_traffic(JsonWriter *json, const Traffic traffic[2], bool has_wire_bytes)
{
    for (Direction from = FROM_SERVER; from <= FROM_CLIENT; from++) {
        json_open(json, from == FROM_SERVER ? "server_packets" : "client_packets", '{');
        json_put_count(json, "count", traffic[from].count);
        json_put_count(json, "bytes", traffic[from].bytes);
        json_put_count(json, "sent_bytes", traffic[from].sent_bytes);
        if (has_wire_bytes)
            json_put_count(json, "wire_bytes", traffic[from].wire_bytes);
        else
            json_put_text(json, "wire_bytes", nullptr);
        json_put_count(json, "largest", traffic[from].largest);
        json_close(json, '}');
    }
}

static void put_cost(JsonWriter *json, Bytes name, Cost cost)
{
    json_open_under(json, name, '{');
    json_put_count(json, "count", cost.count);
    json_put_count(json, "bytes", cost.bytes);
    json_put_count(json, "sent_bytes", cost.sent_bytes);
    json_close(json, '}');
}

static void put_messages(JsonWriter *json, const TypeTallies *messages, const NameCosts *names)
{
    json_open(json, "messages", '{');
    FOR_EACH (each, *messages)
        put_cost(json, bytes_of_text(each->type->name), each->cost);
    json_close(json, '}');
    NameCostList list = name_costs_rank(names);
    json_open(json, "names", '{');
    FOR_EACH (each, list)
        put_cost(json, each->name->text, each->cost);
    json_close(json, '}');
    free(list.items);
}

static void put_waste(JsonWriter *json, const Waste *waste)
{
    json_open(json, "waste", '{');
    json_put_count(json, "resent_sprite_bytes", waste->resent_sprite_bytes);
    json_put_count(json, "unchanged_object_bytes", waste->unchanged_object_bytes);
    json_put_count(json, "rebuilt_object_bytes", waste->rebuilt_object_bytes);
    json_close(json, '}');
}

static void put_init(JsonWriter *json, const Connection *connection)
{
    if (connection->init.state == INIT_NONE) {
        json_put_text(json, "init", nullptr);
        return;
    }
    json_open(json, "init", '{');
    json_put_count(json, "packets", connection->init.packets);
    json_put_count(json, "bytes", connection->init.bytes);
    json_put_count(json, "sent_bytes", connection->init.sent_bytes);
    json_put_flag(json, "complete", connection->init.state == INIT_COMPLETE);
    json_put_seconds(json, "seconds", init_duration(connection));
    json_put_seconds(json, "seconds_at_5_mbit", init_duration_on_slow_link(connection));
    json_close(json, '}');
}

static void put_gaps(JsonWriter *json, const Spread *gaps)
{
    if (gaps->count == 0) {
        json_put_text(json, "gaps", nullptr);
        return;
    }
    json_open(json, "gaps", '{');
    json_put_seconds(json, "median", (Nanos)spread_percentile(gaps, 50));
    json_put_seconds(json, "p99", (Nanos)spread_percentile(gaps, 99));
    json_put_seconds(json, "longest", (Nanos)gaps->largest);
    json_close(json, '}');
}

static void put_end(JsonWriter *json, const Ending *end)
{
    static const char *const kinds[] = {
        [END_OPEN] = "open", [END_CLOSE] = "close", [END_FIN] = "fin", [END_RESET] = "reset"};
    if (end->how == END_UNRECORDED) {
        json_put_text(json, "end", nullptr);
        return;
    }
    json_open(json, "end", '{');
    json_put_text(json, "by", end->how == END_OPEN ? nullptr : direction_name(end->by));
    json_put_text(json, "how", kinds[end->how]);
    if (end->has_code)
        json_put_count(json, "code", end->code);
    json_close(json, '}');
}

static void put_pings(JsonWriter *json, Pings pings)
{
    json_open(json, "pings", '{');
    json_put_count(json, "sent", pings.sent);
    json_put_count(json, "unanswered", pings.unanswered);
    json_close(json, '}');
}

void json_put_connection(JsonWriter *json, const Connection *connection)
{
    json_open(json, nullptr, '{');
    json_put_count(json, "id", connection->id);
    json_put_text(json, "client", connection->client);
    json_put_text(json, "server", connection->server);
    if (connection->server_name)
        json_put_text(json, "server_name", connection->server_name);
    json_put_text(json, "path", connection->path);
    json_put_text(json, "protocol", connection_protocol_name(connection));
    json_put_text(json, "transport", connection_transport_name(connection));
    json_put_text(json, "content", notation_name(connection->notation));
    json_put_text(json, "compression", compression_name(connection->compression));
    json_put_flag(json, "sprites_off", connection->sprites_off);
    json_put_flag(json, "guessed", connection->guessed);
    json_put_count(json, "http_responses", connection->http_responses);
    json_put_count(json, "tcp_bytes", connection->stream_bytes);
    put_traffic(json, connection->traffic, connection->origin != ORIGIN_HAR);
    put_init(json, connection);
    put_messages(json, &connection->messages, &connection->names);
    put_waste(json, &connection->waste);
    put_gaps(json, &connection->gaps);
    put_end(json, &connection->end);
    put_pings(json, connection->pings);
    json_close(json, '}');
}

void json_put_paths(JsonWriter *json, const Summary *summary)
{
    json_open(json, "paths", '[');
    FOR_EACH (path, summary->paths) {
        json_open(json, nullptr, '{');
        json_put_text(json, "path", path->path);
        json_put_text(json, "protocol", path->protocol);
        json_put_flag(json, "sprites_off", path->sprites_off);
        json_put_text(json, "compression", compression_name(path->compression));
        json_put_count(json, "connections", path->connections);
        json_put_count(json, "tcp_bytes", path->stream_bytes);
        put_traffic(json, path->traffic, true);
        json_open(json, "inits", '{');
        json_put_count(json, "complete", path->complete_inits);
        json_put_count(json, "incomplete", path->incomplete_inits);
        json_put_count(json, "smallest", path->smallest_init);
        json_put_count(json, "largest", path->largest_init);
        json_close(json, '}');
        put_messages(json, &path->messages, &path->names);
        put_waste(json, &path->waste);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_unread(JsonWriter *json, const Summary *summary)
{
    json_open(json, "unread", '{');
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const Unread *all = &summary->unread[cause], *game = &summary->missing[cause];
        if (all->count == 0)
            continue;
        json_open(json, cause_name(cause), '{');
        json_put_count(json, "count", all->count);
        json_put_count(json, "bytes", all->bytes);
        json_put_count(json, "game_count", game->count);
        json_put_count(json, "game_bytes", game->bytes);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void json_put_totals(JsonWriter *json, const Summary *summary)
{
    json_open(json, "encodings", '{');
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++) {
        const EncodingTotal *total = &summary->encodings[encoding];
        if (total->count == 0)
            continue;
        json_open(json, encoding_name(encoding), '{');
        json_put_count(json, "count", total->count);
        json_put_count(json, "wire_bytes", total->wire_bytes);
        json_put_count(json, "raw_bytes", total->raw_bytes);
        json_close(json, '}');
    }
    json_close(json, '}');
    put_unread(json, summary);
    json_open(json, "findings", '{');
    json_put_count(json, "errors", summary->findings[SEVERITY_ERROR]);
    json_put_count(json, "warnings", summary->findings[SEVERITY_WARNING]);
    json_put_count(json, "notes", summary->findings[SEVERITY_NOTE]);
    json_close(json, '}');
}
