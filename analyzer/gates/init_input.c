#include "analyzer/gates/init_input.h"

Sink init_input_begin(InitInput *input, const InputOptions *options)
{
    *input = (InitInput){.options = *options, .findings = finding_groups_new(false)};
    input->options.stop_after_init = true;
    inits_init(&input->inits);
    input->sinks[0] = inits_sink(&input->inits);
    input->sinks[1] = finding_groups_sink(&input->findings);
    return sink_chain(input->sinks, COUNT_OF(input->sinks));
}

void init_input_free(InitInput *input)
{
    run_free(input->run);
    inits_free(&input->inits);
    finding_groups_free(&input->findings);
}

void init_input_judge(InitInput *input, const GateRules *rules, Verdict *verdict)
{
    const char *name = run_name(input->run);
    const Outcome *outcome = run_outcome(input->run);
    Buffer text = {};
    buffer_printf(&text, "%s: ", name);
    verdict_add_findings(verdict, rules, &input->findings, buffer_text(&text));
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
                                         : why_no_game(&input->options, outcome));
    buffer_free(&text);
}

bool may_lack_inits(const Inits *inits, const Outcome *outcome)
{
    FOR_EACH (endpoint, inits->endpoints)
        if (endpoint_may_be_late(endpoint, &outcome->balance))
            return true;
    return outcome->balance.may_hide_endpoint;
}
