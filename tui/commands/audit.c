#include "analyzer/gates/audit.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"
#include "tui/print/verdict_text.h"

static void add_budget(Audit *audit, CheckKind kind, Budget budget)
{
    if (budget.given && !budget.lifted)
        PUSH(audit->checks, (Check){.kind = kind, .limit = budget.bytes});
}

static bool add_rules(Audit *audit, CheckKind kind, const Strings *expressions, Error *error)
{
    FOR_EACH (expression, *expressions) {
        Filter *filter = filter_parse(*expression, message_rows(), error);
        if (!filter)
            return fail(error, "%s: %s", check_name(kind), error->text);
        PUSH(audit->checks, (Check){.kind = kind, .expression = *expression, .filter = filter});
    }
    return true;
}

static bool add_checks(Audit *audit, const Options *options, Error *error)
{
    if (options->max_rate.given && !options->max_rate.lifted && input_is_url(&options->input) &&
        !options->input.duration)
        return fail(error,
                    "--max-rate is a budget on play, so with a URL it needs --duration SECONDS");
    add_budget(audit, CHECK_INIT, options->max_init);
    add_budget(audit, CHECK_PACKET, options->max_packet);
    if (!options->max_packet.given)
        PUSH(audit->checks,
             (Check){.kind = CHECK_PACKET, .limit = PROXY_PACKET_BYTES, .is_proxy_limit = true});
    add_budget(audit, CHECK_SPRITE, options->max_sprite);
    add_budget(audit, CHECK_RATE, options->max_rate);
    return add_rules(audit, CHECK_REQUIRE, &options->required, error) &&
           add_rules(audit, CHECK_DENY, &options->denied, error);
}

static const char *result_of(const Check *check)
{
    if (check->breaches)
        return "fail";
    if (check->connections == 0)
        return "not seen";
    return check->partly_seen ? "not all seen" : "ok";
}

static void print_text(const Audit *audit, Format format)
{
    Buffer *out = console_out();
    add_sentence(out, format, false, "%s: %s", run_name(*audit->run),
                 findings_in_words(run_outcome(*audit->run)->by_severity).text);
    Grid grid = grid_new("frrrl", "CHECK|LIMIT|WORST|CONNS|RESULT");
    FOR_EACH (check, audit->checks) {
        if (check->is_proxy_limit && check->connections == 0)
            continue;
        grid_cell(&grid, "%s %s", check_name(check->kind), check->filter ? check->expression : "");
        grid_cell(&grid, "%s", check->filter ? "" : format_count(check->limit).text);
        grid_cell(&grid, "%s%s", format_count(check->worst).text, check->filter ? " found" : "");
        grid_count(&grid, check->connections);
        grid_cell(&grid, "%s%s", result_of(check),
                  check->breaches ? phrase(" on %s", format_count(check->breaches).text).text : "");
    }
    grid_finish(&grid, out, format);
    verdict_print(&audit->verdict, format);
}

static void print_json(const Audit *audit)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 2};
    json_open(&json, NULL, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "checks", '[');
    FOR_EACH (check, audit->checks) {
        json_open(&json, NULL, '{');
        json_put_text(&json, "check", check_name(check->kind) + strlen("--"));
        if (check->filter)
            json_put_text(&json, "expression", check->expression);
        else
            json_put_count(&json, "limit", check->limit);
        json_put_count(&json, check->filter ? "matches" : "worst", check->worst);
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
    FindingGroups findings = finding_groups_new(false);
    Sink sinks[] = {audit_sink(audit), finding_groups_sink(&findings)};
    bool read = read_input(&input, sink_chain(sinks, COUNT_OF(sinks)), &run);
    if (read) {
        say_if_no_play(&input);
        audit_conclude(audit, &input, &options->rules, &findings);
        if (options->format == FORMAT_JSON)
            print_json(audit);
        else
            print_text(audit, options->format);
    }
    run_free(run);
    audit->run = NULL;
    finding_groups_free(&findings);
    return read ? exit_of_ruling(verdict_ruling(&audit->verdict)) : EXIT_UNUSABLE;
}

Exit command_audit(const Options *options)
{
    Audit audit = {0};
    Error error;
    Exit exit = add_checks(&audit, options, &error) ? run_audit(&audit, options) : refuse(&error);
    audit_free(&audit);
    return exit;
}
