/* The first tab: a row a connection. */
#include "analyzer/words/endings.h"
#include "analyzer/words/units.h"
#include "tui/screens/table.h"

enum {
    MOST_SPARKLINE_WIDTH = 64,
};

static void sparkline(Buffer *out, const Row *row, int width)
{
    const Timeline *rate = &((const StoredConnection *)row->item)->rate;
    double rates[MOST_SPARKLINE_WIDTH];
    size_t count = LESSER((size_t)LESSER(width, MOST_SPARKLINE_WIDTH), rate->bytes.count);
    double highest = count ? timeline_rates(rate, rates, count) : 0;
    for (size_t i = 0; highest > 0 && i < count; i++)
        add_level(out, rates[i] / highest * 0.75); /* so that rows do not touch */
}

static Style style(View *, const Item *item)
{
    const Connection *connection = item->row.connection;
    if (connection->findings[SEVERITY_ERROR] || connection->findings[SEVERITY_WARNING])
        return connection->findings[SEVERITY_ERROR] ? STYLE_ERROR : STYLE_WARNING;
    return connection->game ? STYLE_PLAIN : STYLE_FAINT;
}

static void add_traffic(Buffer *out, const char *side, const Traffic *traffic)
{
    buffer_printf(out, "%s: %s packet%s, %s. ", side, format_count(traffic->count).text,
                  plural(traffic->count), format_size(traffic->bytes).text);
}

static void add_gaps_and_end(Buffer *out, const Connection *connection)
{
    const Spread *gaps = &connection->gaps;
    if (gaps->count)
        buffer_printf(out, "Gaps: median %s, longest %s before packet %s. ",
                      format_duration((Nanos)spread_percentile(gaps, 50)).text,
                      format_duration((Nanos)gaps->largest).text,
                      format_count(connection->after_longest_gap).text);
    if (connection->end.how != END_UNRECORDED)
        buffer_printf(out, "%sEnd: %s. ", gaps->count ? "\n" : "",
                      ending_in_words(connection).text);
    buffer_add_byte(out, '\n');
}

static void note(View *, const Item *item, Buffer *out)
{
    static const char *const init_states[] = {
        [INIT_OPEN] = "so far", [INIT_COMPLETE] = "complete", [INIT_INCOMPLETE] = "incomplete"};
    const Connection *connection = item->row.connection;
    if (connection->client)
        buffer_printf(out, "%s to ", connection->client);
    text_escape(out, bytes_of_text(connection->server ? connection->server : "A file"));
    text_escape(out, bytes_head(bytes_of_text(connection->path ? connection->path : ""), 200));
    if (connection_transport_name(connection))
        buffer_printf(out, ", %s", connection_transport_name(connection));
    buffer_printf(out, ", %s%s\n",
                  format_duration(connection->last_time - connection->first_time).text,
                  connection->sprites_off ? ", sprites off" : "");
    add_gaps_and_end(out, connection);
    add_traffic(out, "Server", &connection->traffic[FROM_SERVER]);
    add_traffic(out, "Client", &connection->traffic[FROM_CLIENT]);
    buffer_add_byte(out, '\n');
    if (connection->init.state != INIT_NONE)
        buffer_printf(out, "Init: %s in %s packet%s, %s. ",
                      format_size(connection->init.bytes).text,
                      format_count(connection->init.packets).text, plural(connection->init.packets),
                      init_states[connection->init.state]);
    const Waste *waste = &connection->waste;
    uint64_t wasted =
        waste->resent_sprite_bytes + waste->unchanged_object_bytes + waste->rebuilt_object_bytes;
    if (wasted)
        buffer_printf(out, "Sent again unchanged: %s (%s). ", format_size(wasted).text,
                      format_share(wasted, connection->traffic[FROM_SERVER].bytes).text);
    if (connection->missing)
        buffer_add_text(out, "Some traffic was not captured or not read.");
}

static Screen *open_connection(View *view, const Item *item)
{
    return connection_packets_screen(view, item->row.connection);
}

static Spot spot(View *, const Item *item)
{
    return (Spot){item->row.connection->id, NO_KEY};
}

Screen *connections_screen(View *view)
{
    static const Shown columns[] = {
        {"conn"},
        {"path", .width = 20, .stretch = 2},
        {"protocol"},
        {"transport", .optional = 5},
        {"client", .optional = 4},
        {"start", .optional = 3},
        {"packets", .optional = 2},
        {"bytes"},
        {"init_bytes", "init"},
        {"rate", "bytes/s", .optional = 1},
        {"rate", "rate", 10, .stretch = 1, .cell = sparkline, .graphic = true},
        {"findings"},
        {},
    };
    static const TableSpec spec = {
        &connection_source, columns,        "The input has no connection.",
        open_connection,    style,          spot,
        .note = note,       .note_lines = 5};
    return table_screen(view, &spec, (Scope){}, phrase("connections"));
}
