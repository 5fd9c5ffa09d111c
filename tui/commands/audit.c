#include "analyzer/gates/audit.h"

#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "dissect/base/limits.h"
#include "tui/commands/init_input.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"

typedef struct {
    Audit audit; /* first, so that its sink's context is also this */
    Run *run;
    FindingGroups findings;
    Verdict verdict;
} Auditing;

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

static void on_breach(void *verdict, const char *sentence)
{
    verdict_fault(verdict, "%s", sentence);
}

static void on_unseen(void *verdict, const char *sentence)
{
    verdict_unseen(verdict, "%s", sentence);
}

static void on_finding(void *context, const Finding *finding)
{
    if (!finding->foreign)
        finding_groups_add(&((Auditing *)context)->findings, finding);
}

static void finish_verdict(Auditing *auditing, const Options *options)
{
    const Outcome *outcome = run_outcome(auditing->run);
    Verdict *verdict = &auditing->verdict;
    verdict_add_findings(verdict, options, &auditing->findings, "");
    if (!outcome->saw_game)
        verdict_unseen(verdict, "%s", why_no_game(options));
    verdict_add_missing(verdict, outcome, "");
    FOR_EACH (check, auditing->audit.checks)
        if (outcome->saw_game && check->connections == 0 && !check->is_proxy_limit)
            verdict_unseen(verdict, "no connection has %s for %s to check",
                           check->kind == CHECK_RATE ? "any play" : "anything",
                           check_name(check->kind));
}

static const char *result_of(const Check *check)
{
    return check->breaches       ? "fail"
           : !check->connections ? "not seen"
           : check->partly_seen  ? "not all seen"
                                 : "ok";
}

static void print_text(const Auditing *auditing, Format format)
{
    Buffer *out = console_out();
    add_sentence(out, format, false, "%s: %s", run_name(auditing->run),
                 findings_in_words(run_outcome(auditing->run)->by_severity).text);
    Grid grid = grid_new("frrrl", "CHECK|LIMIT|WORST|CONNS|RESULT");
    FOR_EACH (check, auditing->audit.checks) {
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
    verdict_print(&auditing->verdict, format);
}

static void print_json(const Auditing *auditing)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 2};
    json_open(&json, NULL, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "checks", '[');
    FOR_EACH (check, auditing->audit.checks) {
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
    verdict_put_json(&auditing->verdict, &json);
    json_close(&json, '}');
    buffer_add_byte(json.out, '\n');
}

static Exit run_audit(Auditing *auditing, const Options *options)
{
    InputOptions input = options->input;
    input.stop_after_init = true;
    Sink sink = audit_sink(&auditing->audit);
    sink.finding = on_finding;
    bool read = read_input(&input, sink, &auditing->run);
    if (read) {
        say_if_no_play(&input);
        finish_verdict(auditing, options);
        if (options->format == FORMAT_JSON)
            print_json(auditing);
        else
            print_text(auditing, options->format);
    }
    run_free(auditing->run);
    return read ? verdict_exit(&auditing->verdict) : EXIT_UNUSABLE;
}

Exit command_audit(const Options *options)
{
    Auditing auditing = {.findings = finding_groups_new(false)};
    auditing.audit = (Audit){.run = &auditing.run,
                             .context = &auditing.verdict,
                             .breach = on_breach,
                             .unseen = on_unseen};
    Error error;
    Exit exit = add_checks(&auditing.audit, options, &error) ? run_audit(&auditing, options)
                                                             : refuse(&error);
    audit_free(&auditing.audit);
    finding_groups_free(&auditing.findings);
    verdict_free(&auditing.verdict);
    return exit;
}
