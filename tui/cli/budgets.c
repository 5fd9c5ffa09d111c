#include "tui/cli/budgets.h"

#include "analyzer/os/files.h"
#include "analyzer/words/shell_words.h"
#include "dissect/base/limits.h"

enum {
    MOST_FILE_BYTES = MIB,
    MOST_LINES = 256, /* with options, as each costs every packet some work */
};

static void add_check(Audit *audit, Check check)
{
    check.clause = audit->clauses.count - 1;
    PUSH(audit->checks, check);
}

static void add_budget(Audit *audit, CheckKind kind, Budget budget)
{
    if (budget.given && !budget.lifted)
        add_check(audit, (Check){kind, .limit = budget.bytes});
}

static bool add_rules(Audit *audit, CheckKind kind, const Strings *expressions, Error *error)
{
    FOR_EACH (expression, *expressions) {
        Filter *filter = filter_parse(*expression, message_rows(), error);
        if (!filter)
            return fail(error, "%s: %s", check_name(kind), error->text);
        add_check(audit, (Check){kind, .expression = memory_copy(bytes_of_text(*expression)),
                                 .filter = filter});
    }
    return true;
}

static bool add_clause(Audit *audit, unsigned line, const Options *options,
                       const InputOptions *input, Error *error)
{
    bool has_rate = options->max_rate.given && !options->max_rate.lifted;
    if ((has_rate || options->max_gap) && input_is_url(input) && !input->duration)
        return fail(error, "%s is a budget on play, so with a URL it needs --duration SECONDS",
                    check_name(has_rate ? CHECK_RATE : CHECK_GAP));
    PUSH(audit->clauses,
         clause_new(line, line ? &options->input.dissect : nullptr, &options->rules));
    LAST(audit->clauses).sets_packet_limit = options->max_packet.given;
    add_budget(audit, CHECK_INIT, options->max_init);
    add_budget(audit, CHECK_PACKET, options->max_packet);
    if (!line && !options->max_packet.given)
        add_check(audit,
                  (Check){CHECK_PACKET, .limit = PROXY_PACKET_BYTES, .is_proxy_limit = true});
    add_budget(audit, CHECK_SPRITE, options->max_sprite);
    add_budget(audit, CHECK_RATE, options->max_rate);
    if (options->max_gap)
        add_check(audit, (Check){CHECK_GAP, .limit = (uint64_t)options->max_gap});
    return add_rules(audit, CHECK_REQUIRE, &options->required, error) &&
           add_rules(audit, CHECK_DENY, &options->denied, error);
}

static bool read_line(Audit *audit, const Options *outer, Bytes *text, unsigned *lines,
                      Error *error)
{
    unsigned line = *lines + 1;
    Words words = {};
    Options options = {};
    PUSH(words, memory_copy(LITERAL("audit")));
    bool sound = words_take_line(text, &words, lines, error);
    if (sound && words.count > 1)
        sound = options_parse_clause(&options, outer, (int)words.count, words.items, error) &&
                add_clause(audit, line, &options, &outer->input, error);
    if (audit->clauses.count > MOST_LINES + 1)
        sound = fail(error, "there may be only %d lines of budgets", MOST_LINES);
    options_free(&options);
    words_free(&words);
    return sound || fail(error, "%s, line %u: %s", outer->budgets_path, line, error->text);
}

static bool read_lines(Audit *audit, const Options *options, Bytes text, Error *error)
{
    if (text.size && memchr(text.data, 0, text.size))
        return fail(error, "%s is not UTF-8 text; if it is UTF-16, save it again",
                    options->budgets_path);
    for (unsigned lines = 0; text.size;)
        if (!read_line(audit, options, &text, &lines, error))
            return false;
    return audit->clauses.count > 1 || fail(error, "%s has no budgets", options->budgets_path);
}

bool budgets_read(Audit *audit, const Options *options, Error *error)
{
    Buffer file = {};
    bool sound = add_clause(audit, 0, options, &options->input, error);
    if (sound && options->budgets_path)
        sound = file_read(options->budgets_path, MOST_FILE_BYTES, &file, error) &&
                read_lines(audit, options, text_skip_bom(buffer_bytes(&file)), error);
    buffer_free(&file);
    return sound;
}
