#include "tui/print/verdict_text.h"

#include <unistd.h>

#include "analyzer/words/units.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"

enum {
    SHOWN_SENTENCES = 20,
    SAID_SENTENCES = 5,
};

static void print_title(const char *title, Format format)
{
    buffer_printf(console_out(), format == FORMAT_MARKDOWN ? "**%s**\n\n" : "\n%s\n", title);
}

static void print_list(const char *title, const Sentences *sentences, uint64_t count, Format format)
{
    if (count == 0)
        return;
    print_title(title, format);
    for (size_t i = 0; i < LESSER(sentences->count, (size_t)SHOWN_SENTENCES); i++)
        add_sentence(console_out(), format, true, "%s", sentences->items[i]);
    if (count > SHOWN_SENTENCES)
        add_sentence(console_out(), format, true, "and %s more",
                     format_count(count - SHOWN_SENTENCES).text);
    buffer_add_text(console_out(), format == FORMAT_MARKDOWN ? "\n" : "");
}

void verdict_print(const Verdict *verdict, Format format)
{
    print_list("FAILED", &verdict->faults, verdict->fault_count, format);
    print_list("NOT SEEN, so not passed", &verdict->unseen, verdict->unseen_count, format);
    if (verdict_ruling(verdict) == RULING_PASS)
        print_title("PASSED", format);
}

Exit verdict_conclude(const Verdict *verdict)
{
    const Sentences *reasons = verdict->fault_count ? &verdict->faults : &verdict->unseen;
    uint64_t count = verdict->fault_count ? verdict->fault_count : verdict->unseen_count;
    if (!isatty(STDOUT_FILENO)) {
        for (size_t i = 0; i < LESSER(reasons->count, (size_t)SAID_SENTENCES); i++)
            say("%s: %s", verdict->fault_count ? "failed" : "not passed", reasons->items[i]);
        if (count > SAID_SENTENCES)
            say("and %s more", format_count(count - SAID_SENTENCES).text);
    }
    return exit_of_ruling(verdict_ruling(verdict));
}

static void put_list(JsonWriter *json, const char *key, const Sentences *sentences)
{
    json_open(json, key, '[');
    FOR_EACH (sentence, *sentences)
        json_put_text(json, nullptr, *sentence);
    json_close(json, ']');
}

void verdict_put_json(const Verdict *verdict, JsonWriter *json)
{
    static const char *const results[] = {
        [RULING_PASS] = "pass", [RULING_FAIL] = "fail", [RULING_INCOMPLETE] = "incomplete"};
    json_put_text(json, "result", results[verdict_ruling(verdict)]);
    put_list(json, "faults", &verdict->faults);
    put_list(json, "unseen", &verdict->unseen);
}
