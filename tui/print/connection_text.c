#include "tui/print/connection_text.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/endings.h"
#include "analyzer/words/units.h"
#include "tui/print/grid.h"

static void add_init_cells(Grid *grid, const Connection *connection)
{
    const Init *init = &connection->init;
    bool whole = init->state == INIT_COMPLETE,
         timed = whole && connection->origin != ORIGIN_FILE && !connection->baseline;
    if (whole)
        grid_size(grid, init->bytes);
    else
        grid_cell(grid, "%s", init->state == INIT_NONE ? "" : "not whole");
    grid_cell(grid, "%s", timed ? format_duration(init_duration(connection)).text : "");
    grid_cell(grid, "%s",
              whole ? format_duration(init_duration_on_slow_link(connection)).text : "");
}

static const char *place_of(const Connection *connection)
{
    if (connection->path)
        return connection->path;
    if (connection->guessed)
        return "late start";
    if (connection->server_name)
        return connection->server_name;
    return connection->server ? connection->server : "(file)";
}

void add_connections_table(Buffer *out, Format format, const ConnectionList *shown, uint64_t all)
{
    Grid grid = grid_new("rfrrrrrr", "CONN|PATH|BYTES|INIT|IT TOOK|AT 5 MBIT|PLAY|WASTE");
    FOR_EACH (item, *shown) {
        const Connection *connection = *item;
        const Waste *waste = &connection->waste;
        uint64_t wasted = waste->resent_sprite_bytes + waste->unchanged_object_bytes +
                          waste->rebuilt_object_bytes;
        grid_cell(&grid, "%u", connection->id);
        grid_cell(&grid, "%s%s", place_of(connection), connection->guessed ? " (guessed)" : "");
        grid_size(&grid, connection_bytes(connection));
        add_init_cells(&grid, connection);
        grid_rate(&grid, connection_play_rate(connection));
        grid_cell(&grid, "%s",
                  wasted ? format_share(wasted, connection_bytes(connection)).text : "");
    }
    grid_finish(&grid, out, format);
    if (all <= shown->count)
        return;
    buffer_add_byte(out, '\n');
    add_sentence(out, format, false, "%s smaller ones are left out; --top N shows more.",
                 format_count(all - shown->count).text);
}

static void add_gap(Grid *grid, const Spread *gaps, unsigned percent)
{
    grid_cell(grid, "%s",
              gaps->count ? format_duration((Nanos)spread_percentile(gaps, percent)).text : "");
}

void add_gaps_table(Buffer *out, Format format, const ConnectionList *shown)
{
    Grid grid = grid_new("rrrrf", "CONN|MEDIAN GAP|99TH|LONGEST|END");
    FOR_EACH (item, *shown) {
        const Connection *connection = *item;
        if (!connection_transport_name(connection) || connection->baseline ||
            (connection->gaps.count == 0 && connection->end.how == END_UNRECORDED))
            continue;
        grid_cell(&grid, "%u", connection->id);
        add_gap(&grid, &connection->gaps, 50);
        add_gap(&grid, &connection->gaps, 99);
        add_gap(&grid, &connection->gaps, 100);
        grid_cell(&grid, "%s", ending_in_words(connection).text);
    }
    grid_finish(&grid, out, format);
}
