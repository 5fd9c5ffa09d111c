#include "analyzer/gates/verdict.h"

#include "analyzer/words/missing.h"
#include "analyzer/words/units.h"

enum {
    KEPT_SENTENCES = 1000,
};

[[gnu::format(printf, 2, 0)]]
static void keep(Sentences *sentences, const char *format, va_list arguments)
{
    if (sentences->count == KEPT_SENTENCES)
        return;
    Buffer text = {};
    buffer_vprintf(&text, format, arguments);
    PUSH(*sentences, (char *)buffer_text(&text));
}

void verdict_fault(Verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep(&verdict->faults, format, arguments);
    va_end(arguments);
    verdict->fault_count++;
}

void verdict_unseen(Verdict *verdict, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    keep(&verdict->unseen, format, arguments);
    va_end(arguments);
    verdict->unseen_count++;
}

void verdict_add_findings(Verdict *verdict, const GateRules *rules, FindingGroups *findings,
                          const char *prefix)
{
    finding_groups_sort(findings);
    Buffer line = {};
    for (size_t i = 0; i < findings->groups.count; i++, line.size = 0) {
        const FindingGroup *group = table_at(&findings->groups, i);
        if (rules && !rules->fails[group->first.code])
            continue;
        finding_group_describe(&line, group);
        verdict_fault(verdict, "%s%s", prefix, buffer_text(&line));
    }
    buffer_free(&line);
}

void verdict_add_missing(Verdict *verdict, const Outcome *outcome, const char *prefix)
{
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (outcome->balance.missing[cause].count)
            verdict_unseen(verdict, "%sgame traffic is missing: %s", prefix,
                           missing_in_words(cause, outcome->balance.missing[cause]).text);
}

void verdict_free(Verdict *verdict)
{
    FOR_EACH (sentence, verdict->faults)
        free(*sentence);
    FOR_EACH (sentence, verdict->unseen)
        free(*sentence);
    free(verdict->faults.items);
    free(verdict->unseen.items);
}

Ruling verdict_ruling(const Verdict *verdict)
{
    if (verdict->fault_count)
        return RULING_FAIL;
    return verdict->unseen_count ? RULING_INCOMPLETE : RULING_PASS;
}

Ruling outcome_ruling(const Outcome *outcome, const GateRules *rules)
{
    for (size_t code = 0; code < FINDING_COUNT; code++)
        if (rules->fails[code] && outcome->by_code[code])
            return RULING_FAIL;
    return outcome->missing || !outcome->saw_game ? RULING_INCOMPLETE : RULING_PASS;
}
