#include "analyzer/gates/comparison.h"
#include "analyzer/report/report_json.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/diff_text.h"
#include "tui/print/map_diff_text.h"
#include "tui/print/verdict_text.h"

static void print_json(const Comparison *comparison)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 4};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "endpoints", '[');
    FOR_EACH (diff, comparison->inits.endpoints)
        put_endpoint_diff(&json, diff);
    json_close(&json, ']');
    json.indented_depth = 2;
    if (comparison->has_maps)
        put_map_diff_json(&json, &comparison->maps);
    verdict_put_json(&comparison->verdict, &json);
    json_close(&json, '}');
    buffer_add_byte(json.out, '\n');
}

static void print_text(const Comparison *comparison, const Options *options)
{
    Buffer *out = console_out();
    bool has_verdict =
        comparison_is_gated(comparison) || verdict_ruling(&comparison->verdict) != RULING_PASS;
    if (has_verdict && options->format == FORMAT_MARKDOWN)
        verdict_print(&comparison->verdict, options->format);
    FOR_EACH (diff, comparison->inits.endpoints) {
        buffer_add_text(out, diff == comparison->inits.endpoints.items ? "" : "\n");
        add_endpoint_diff(out, options->format, diff, options->top);
    }
    if (comparison->has_maps) {
        buffer_add_text(out, comparison->inits.endpoints.count ? "\n" : "");
        add_map_diff(out, options->format, &comparison->maps);
    }
    if (has_verdict && options->format == FORMAT_TEXT)
        verdict_print(&comparison->verdict, options->format);
}

static Exit compare(Comparison *comparison, const Options *options)
{
    Error error;
    if (!comparison_run(comparison, &options->ignored, &error))
        return refuse(&error);
    FOR_EACH (remark, comparison->remarks)
        say("%s", *remark);
    if (options->format == FORMAT_JSON)
        print_json(comparison);
    else
        print_text(comparison, options);
    return verdict_conclude(&comparison->verdict);
}

static bool read_side(InitInput *side, const InputOptions *options)
{
    Sink sink = init_input_begin(side, options);
    bool read = read_whole_input(&side->options, sink, &side->run, EXIT_INCOMPLETE);
    if (read)
        say_if_no_play(&side->options);
    return read;
}

/* An interface is the new side, and -w records that side. */
Exit command_diff(const Options *options)
{
    InputOptions old = options->input, new = options->input;
    old.name_count = 1;
    old.interface = old.write_path = nullptr;
    new.names++;
    new.name_count--;
    Comparison comparison = {.rules = &options->rules};
    Exit exit = EXIT_UNUSABLE;
    if (read_side(&comparison.old, &old) && read_side(&comparison.new, &new))
        exit = compare(&comparison, options);
    comparison_free(&comparison);
    return exit;
}
