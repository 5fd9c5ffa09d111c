#include "analyzer/gates/audit.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "tui/cli/budgets.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"
#include "tui/print/verdict_text.h"

static const char *result_of(const Check *check)
{
    if (check->breaches)
        return "fail";
    if (check->connections == 0)
        return "not seen";
    return check->partly_seen ? "not all seen" : "ok";
}

static Phrase amount_of(const Check *check, uint64_t amount)
{
    return check->kind == CHECK_GAP ? format_duration((Nanos)amount) : format_count(amount);
}

static void add_check(Grid *grid, const Check *check, const Clause *clause)
{
    grid_cell(grid, "%s%s%s%s %s", clause->line ? phrase("%u: ", clause->line).text : "",
              clause->bare_path ? clause->bare_path : "", clause->bare_path ? " " : "",
              check_name(check->kind), check->filter ? check->expression : "");
    grid_cell(grid, "%s", check->filter ? "" : amount_of(check, check->limit).text);
    grid_cell(grid, "%s%s", amount_of(check, check->worst).text, check->filter ? " found" : "");
    grid_count(grid, check->connections);
    grid_cell(grid, "%s%s", result_of(check),
              check->breaches ? phrase(" on %s", format_count(check->breaches).text).text : "");
}

static void print_text(const Audit *audit, Format format)
{
    Buffer *out = console_out();
    if (format == FORMAT_MARKDOWN)
        verdict_print(&audit->verdict, format);
    add_sentence(out, format, false, "%s: %s", run_name(*audit->run),
                 findings_in_words(run_outcome(*audit->run)->by_severity).text);
    Grid grid = grid_new("frrrl", "CHECK|LIMIT|WORST|CONNS|RESULT");
    FOR_EACH (check, audit->checks)
        if (!check->is_proxy_limit || check->connections)
            add_check(&grid, check, &audit->clauses.items[check->clause]);
    grid_finish(&grid, out, format);
    if (format == FORMAT_TEXT)
        verdict_print(&audit->verdict, format);
}

static void put_amount(JsonWriter *json, const char *key, const Check *check, uint64_t amount)
{
    if (check->kind == CHECK_GAP)
        json_put_seconds(json, key, (Nanos)amount);
    else
        json_put_count(json, key, amount);
}

static void print_json(const Audit *audit)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 2};
    json_open(&json, nullptr, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "checks", '[');
    FOR_EACH (check, audit->checks) {
        json_open(&json, nullptr, '{');
        json_put_text(&json, "check", check_name(check->kind) + strlen("--"));
        if (check->filter)
            json_put_text(&json, "expression", check->expression);
        else
            put_amount(&json, "limit", check, check->limit);
        put_amount(&json, check->filter ? "matches" : "worst", check, check->worst);
        if (check->clause)
            json_put_count(&json, "line", audit->clauses.items[check->clause].line);
        json_put_count(&json, "connections", check->connections);
        json_put_count(&json, "breaches", check->breaches);
        json_put_count(&json, "partly_seen", check->partly_seen);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    verdict_put_json(&audit->verdict, &json);
    json_close(&json, '}');
    buffer_add_byte(json.out, '\n');
}

static Exit run_audit(Audit *audit, const Options *options)
{
    InputOptions input = options->input;
    input.stop_after_init = true;
    Run *run;
    audit->run = &run;
    bool read = read_input(&input, audit_sink(audit), &run);
    if (read) {
        say_if_no_play(&input);
        audit_conclude(audit, &input);
        if (options->format == FORMAT_JSON)
            print_json(audit);
        else
            print_text(audit, options->format);
    }
    run_free(run);
    audit->run = nullptr;
    return read ? verdict_conclude(&audit->verdict) : EXIT_UNUSABLE;
}

Exit command_audit(const Options *options)
{
    Audit audit = {};
    Error error;
    Exit exit = budgets_read(&audit, options, &error) ? run_audit(&audit, options) : refuse(&error);
    audit_free(&audit);
    return exit;
}
