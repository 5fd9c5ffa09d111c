#include "tui/commands/report_merge.h"

#include "analyzer/os/files.h"
#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "tui/print/console.h"
#include "tui/print/report_text.h"

static void print_merged(const Summary *summary, const Options *options)
{
    Buffer *out = console_out();
    if (options->format == FORMAT_JSON) {
        JsonWriter json = {.out = out, .indented_depth = 3};
        json_open(&json, nullptr, '{');
        json_put_count(&json, "schema", REPORT_SCHEMA);
        json_put_count(&json, "reports", summary->reports);
        json_put_paths(&json, summary);
        json.indented_depth = 2;
        json_put_totals(&json, summary);
        json_close(&json, '}');
        buffer_add_byte(out, '\n');
        return;
    }
    PathSummary total = summary_total(summary);
    size_t top = options->top ? options->top
                              : summary->paths.count + total.messages.count + total.names.count;
    add_headline(
        out, options->format,
        phrase("%s report%s", format_count(summary->reports).text, plural(summary->reports)).text,
        phrase("%s", ""), summary);
    add_paths_table(out, options->format, summary, top);
    add_types_table(out, options->format, &total, top);
    add_encodings_table(out, options->format, summary);
    add_unread_table(out, options->format, summary);
    add_waste_table(out, options->format, &total);
    path_summary_free(&total);
}

Exit merge_reports(const Options *options)
{
    Summary summary;
    summary_init(&summary);
    Buffer text = {};
    Error error;
    bool merged = true;
    for (size_t i = 0; merged && i < options->operands.count; i++, text.size = 0) {
        const char *path = options->operands.items[i];
        merged = file_read(path, LIMIT_PAYLOAD_BYTES, &text, &error) &&
                 (summary_add_report(&summary, buffer_bytes(&text), &error) ||
                  fail(&error, "%s %s", path, error.text));
    }
    summary_sort(&summary);
    if (merged)
        print_merged(&summary, options);
    summary_free(&summary);
    buffer_free(&text);
    return merged ? EXIT_FINE : refuse(&error);
}
