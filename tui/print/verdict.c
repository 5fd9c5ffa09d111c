#include "tui/print/verdict.h"

#include "analyzer/words/missing.h"
#include "analyzer/words/units.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"

enum {
    KEPT_SENTENCES = 1000,
    SHOWN_SENTENCES = 20,
};

PRINTF_LIKE(2, 0) static void keep(Sentences *sentences, const char *format, va_list arguments)
{
    if (sentences->count == KEPT_SENTENCES)
        return;
    Buffer text = {0};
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

void verdict_add_findings(Verdict *verdict, const Options *options, FindingGroups *findings,
                          const char *prefix)
{
    finding_groups_sort(findings);
    Buffer line = {0};
    for (size_t i = 0; i < findings->groups.count; i++, line.size = 0) {
        const FindingGroup *group = table_at(&findings->groups, i);
        if (!options->fails[group->first.code])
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

Exit verdict_exit(const Verdict *verdict)
{
    return verdict->fault_count ? EXIT_FAULT : verdict->unseen_count ? EXIT_INCOMPLETE : EXIT_FINE;
}

static void print_list(const char *title, const Sentences *sentences, uint64_t count, Format format)
{
    if (count == 0)
        return;
    buffer_printf(console_out(), format == FORMAT_MARKDOWN ? "\n**%s**\n\n" : "\n%s\n", title);
    for (size_t i = 0; i < LESSER(sentences->count, (size_t)SHOWN_SENTENCES); i++)
        add_sentence(console_out(), format, true, "%s", sentences->items[i]);
    if (count > SHOWN_SENTENCES)
        add_sentence(console_out(), format, true, "and %s more",
                     format_count(count - SHOWN_SENTENCES).text);
}

void verdict_print(const Verdict *verdict, Format format)
{
    print_list("FAILED", &verdict->faults, verdict->fault_count, format);
    print_list("NOT SEEN, so not passed", &verdict->unseen, verdict->unseen_count, format);
    if (verdict_exit(verdict) == EXIT_FINE)
        buffer_add_text(console_out(), format == FORMAT_MARKDOWN ? "\n**PASSED**\n" : "\nPASSED\n");
}

static void put_list(JsonWriter *json, const char *key, const Sentences *sentences)
{
    json_open(json, key, '[');
    FOR_EACH (sentence, *sentences)
        json_put_text(json, NULL, *sentence);
    json_close(json, ']');
}

void verdict_put_json(const Verdict *verdict, JsonWriter *json)
{
    json_put_text(json, "result",
                  verdict->fault_count    ? "fail"
                  : verdict->unseen_count ? "incomplete"
                                          : "pass");
    put_list(json, "faults", &verdict->faults);
    put_list(json, "unseen", &verdict->unseen);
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
