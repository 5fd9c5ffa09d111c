#include "tui/commands/report.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "dissect/base/ranking.h"
#include "tui/commands/commands.h"
#include "tui/commands/report_merge.h"
#include "tui/print/connection_text.h"
#include "tui/print/console.h"
#include "tui/print/field_text.h"
#include "tui/print/grid.h"
#include "tui/print/map_text.h"
#include "tui/print/report_text.h"
#include "tui/print/row_format.h"

enum {
    SCREEN_CONNECTIONS = 20,
    SCREEN_MAPS = 3,
    JSON_LABELS = 20,
};

struct Report {
    Run *const *run;
    Format format;
    size_t top;
    Totals totals;
    FieldSums fields;
    Summary summary;
    FindingGroups findings;
    Ranking connections; /* text lists only the largest, so that its memory is bounded */
    uint64_t maps;
    Buffer map_text; /* as it will be printed, so that no map is kept */
    JsonWriter map_json;
    RowWriter *map_writer;
};

static int by_id(const void *a, const void *b)
{
    return ORDER((*(Connection *const *)a)->id, (*(Connection *const *)b)->id);
}

static int by_interest(const void *a, const void *b, void *)
{
    const Connection *left = *(Connection *const *)a, *right = *(Connection *const *)b;
    if (left->game != right->game)
        return ORDER(right->game, left->game);
    int order = ORDER(connection_bytes(right), connection_bytes(left));
    return order ? order : by_id(a, b);
}

static void release_connection(void *item, void *)
{
    connection_release(*(Connection **)item);
}

Report *report_new(Run *const *run)
{
    static const RankingRules rules = {sizeof(Connection *), by_interest, release_connection};
    Report *report = NEW(Report);
    report->run = run;
    report->connections = (Ranking){&rules, .most = SCREEN_CONNECTIONS};
    totals_init(&report->totals);
    summary_init(&report->summary);
    report->findings = finding_groups_new(false);
    report->map_writer = row_writer_new(FORMAT_JSON, &map_rows);
    report->map_json = (JsonWriter){.out = &report->map_text, .depth = 1};
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    totals_free(&report->totals);
    field_sums_free(&report->fields);
    summary_free(&report->summary);
    finding_groups_free(&report->findings);
    ranking_free(&report->connections);
    row_writer_free(report->map_writer);
    buffer_free(&report->map_text);
    free(report);
}

const Totals *report_totals(const Report *report)
{
    return &report->totals;
}

const FieldSums *report_fields(const Report *report)
{
    return &report->fields;
}

static void on_messages(void *context, Connection *connection, const Packet *packet,
                        const Message *messages, size_t count)
{
    totals_add_messages(&((Report *)context)->totals, connection, packet, messages, count);
}

static void on_payload(void *context, Connection *, const Packet *packet,
                       const MessagePayload *payload)
{
    field_sums_add(&((Report *)context)->fields, packet, payload);
}

static void on_map(void *context, Connection *connection, const Packet *packet, Map *map)
{
    Report *report = context;
    Buffer scratch = {};
    if (report->format == FORMAT_JSON) {
        json_put_key(&report->map_json, nullptr);
        row_writer_add(report->map_writer, &report->map_text,
                       &(Row){.start_time = run_start_time(*report->run),
                              .connection = connection,
                              .packet = packet,
                              .map = map,
                              .scratch = &scratch});
    } else if (report->maps < (report->top ? report->top : SCREEN_MAPS)) {
        add_map_summary(&scratch, map);
        buffer_add_byte(&report->map_text, '\n');
        for (Bytes lines = buffer_bytes(&scratch); lines.size;) {
            Bytes line = bytes_split(&lines, '\n');
            buffer_printf(&report->map_text, "%s%.*s\n",
                          report->format == FORMAT_MARKDOWN ? "    " : "", PRINT_BYTES(line));
        }
    }
    report->maps++;
    buffer_free(&scratch);
}

static void on_finding(void *context, const Finding *finding)
{
    Report *report = context;
    report->summary.findings[finding->severity]++;
    finding_groups_add(&report->findings, finding);
}

static void on_closed(void *context, Connection *connection)
{
    Report *report = context;
    summary_add_connection(&report->summary, connection);
    if (ranking_admits(&report->connections, &connection))
        ranking_add(&report->connections, &(Connection *){connection_retain(connection)});
}

Sink report_sink(Report *report)
{
    return (Sink){.context = report,
                  .messages = on_messages,
                  .payload = report->format == FORMAT_JSON ? nullptr : on_payload,
                  .map = on_map,
                  .finding = on_finding,
                  .closed = on_closed,
                  .takes_runs = true};
}

static void put_labels(JsonWriter *json, const Report *report)
{
    size_t most = LESSER(report->top ? report->top : JSON_LABELS, report->totals.labels.count);
    const LabelCost **ranked = memory_zeroed(most, sizeof *ranked);
    json_open(json, "labels", '[');
    for (size_t i = 0, count = totals_rank_labels(&report->totals, ranked, most); i < count; i++) {
        json_open(json, nullptr, '{');
        json_put_bytes(json, "label", bytes_of(ranked[i]->label, ranked[i]->label_size));
        json_put_count(json, "sprites", ranked[i]->sprites.count);
        json_put_count(json, "sprite_bytes", ranked[i]->sprites.bytes);
        json_put_count(json, "objects", ranked[i]->objects.count);
        json_put_count(json, "object_bytes", ranked[i]->objects.bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    free(ranked);
}

static void print_json(const Report *report, const ConnectionList *connections)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 3};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "connections", '[');
    FOR_EACH (connection, *connections) {
        json_put_connection(&json, *connection);
        console_flush_if_full();
    }
    json_close(&json, ']');
    json.indented_depth = 2;
    put_labels(&json, report);
    json_put_key(&json, "maps");
    buffer_printf(json.out, "[%.*s]", PRINT_BYTES(buffer_bytes(&report->map_text)));
    json_put_totals(&json, &report->summary);
    json_close(&json, '}');
    buffer_add_byte(json.out, '\n');
}

static void print_text(Report *report, const ConnectionList *connections, const Run *run,
                       Format format)
{
    Buffer *out = console_out();
    PathSummary total = summary_total(&report->summary);
    Nanos span = run_now(run).time - run_start_time(run);
    add_headline(out, format, run_short_name(run),
                 span > 0 ? phrase(" in %s", format_duration(span).text) : phrase("%s", ""),
                 &report->summary);
    if (!run_outcome(run)->saw_game && !run_outcome(run)->saw_plain)
        add_sentence(out, format, false, "No readable game traffic was found.");
    else if (run_outcome(run)->missing)
        add_sentence(out, format, false, "Some game traffic is missing; see NOT READ below.");
    add_paths_table(out, format, &report->summary, report->top);
    add_types_table(out, format, &total, report->top);
    add_fields_table(out, format, &report->fields, &total, report->top);
    add_encodings_table(out, format, &report->summary);
    add_labels_table(out, format, &report->totals, path_bytes(&total), report->top);
    add_findings_list(out, format, &report->findings, report->top);
    add_unread_table(out, format, &report->summary);
    buffer_add(out, buffer_bytes(&report->map_text));
    if (report->maps > (report->top ? report->top : SCREEN_MAPS))
        buffer_printf(out, "\n%s maps in all; 'spritecap maps' lists them.\n",
                      format_count(report->maps).text);
    add_waste_table(out, format, &total);
    add_connections_table(out, format, connections, total.connections);
    add_gaps_table(out, format, connections);
    add_largest_table(out, format, &report->totals, report->top);
    path_summary_free(&total);
}

void report_print(Report *report, Format format)
{
    const Run *run = *report->run;
    ConnectionList connections = {};
    ranking_settle(&report->connections);
    for (size_t i = 0; i < report->connections.count; i++)
        PUSH(connections, *(Connection **)ranking_at(&report->connections, i));
    SORT(connections, by_id);
    summary_sort(&report->summary);
    const Balance *balance = &run_outcome(run)->balance;
    memcpy(report->summary.unread, balance->unread, sizeof balance->unread);
    memcpy(report->summary.missing, balance->missing, sizeof balance->missing);
    memcpy(report->summary.encodings, report->totals.encodings, sizeof report->summary.encodings);
    if (format == FORMAT_JSON)
        print_json(report, &connections);
    else
        print_text(report, &connections, run, format);
    free(connections.items);
}

Exit command_report(const Options *options)
{
    if (options->merge)
        return merge_reports(options);
    Run *run = nullptr;
    Report *report = report_new(&run);
    report->format = options->format;
    report->top = options->top;
    if (options->format == FORMAT_JSON)
        report->connections.most = SIZE_MAX;
    else if (options->top)
        report->connections.most = options->top;
    bool read = read_input(&options->input, report_sink(report), &run);
    if (read || (run && run_outcome(run)->connections))
        report_print(report, options->format);
    run_free(run);
    report_free(report);
    return read ? EXIT_FINE : EXIT_UNUSABLE;
}
