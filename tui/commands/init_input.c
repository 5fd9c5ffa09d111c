#include "tui/commands/init_input.h"

#include "tui/print/console.h"

static void on_finding(void *context, const Finding *finding)
{
    if (!finding->foreign)
        finding_groups_add(&((InitInput *)context)->findings, finding);
}

void say_if_no_play(const InputOptions *input)
{
    if (input_is_url(input) && input->stop_after_init && !input->duration)
        say("stayed for the init alone, and saw no play; --duration SECONDS stays longer");
}

bool init_input_read(InitInput *input, const InputOptions *options)
{
    *input = (InitInput){.options = *options, .findings = finding_groups_new(false)};
    input->options.stop_after_init = true;
    inits_init(&input->inits);
    Sink sink = inits_sink(&input->inits);
    sink.finding = on_finding;
    bool read = read_whole_input(&input->options, sink, &input->run, EXIT_INCOMPLETE);
    if (read)
        say_if_no_play(&input->options);
    return read;
}

void init_input_free(InitInput *input)
{
    run_free(input->run);
    inits_free(&input->inits);
    finding_groups_free(&input->findings);
}

void init_input_judge(InitInput *input, const Options *options, Verdict *verdict)
{
    const char *name = run_name(input->run);
    const Outcome *outcome = run_outcome(input->run);
    Buffer text = {0};
    buffer_printf(&text, "%s: ", name);
    verdict_add_findings(verdict, options, &input->findings, buffer_text(&text));
    verdict_add_missing(verdict, outcome, buffer_text(&text));
    FOR_EACH (endpoint, input->inits.endpoints)
        if (!endpoint->connection)
            verdict_unseen(verdict,
                           "%s has no whole init on %s; record from before the client connects "
                           "until play has begun",
                           name, endpoint_name(endpoint, &text));
    if (input->inits.endpoints.count == 0 && !input->inits.world.first)
        verdict_unseen(verdict, "%s has no init and no map: %s", name,
                       outcome->saw_game ? "its game traffic has neither, or not whole"
                                         : why_no_game(options));
    buffer_free(&text);
}

bool may_lack_inits(const Inits *inits, const Outcome *outcome)
{
    FOR_EACH (endpoint, inits->endpoints)
        if (endpoint_may_be_late(endpoint, &outcome->balance))
            return true;
    return outcome->balance.may_hide_endpoint;
}
