#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/words/finding_groups.h"
#include "analyzer/words/missing.h"
#include "tui/commands/commands.h"
#include "tui/commands/validate_folder.h"
#include "tui/print/console.h"
#include "tui/print/row_output.h"

typedef struct {
    Run *run;
    RowOutput *output;
    bool grouped; /* for people, a fault that repeats is one line */
    FindingGroups groups;
} Validation;

static void print_group(const FindingGroup *group)
{
    finding_group_describe(console_out(), group);
    buffer_add_byte(console_out(), '\n');
    console_flush_if_full();
}

static void on_finding(void *context, const Finding *finding)
{
    Validation *state = context;
    Row row = {.start_time = run_start_time(state->run),
               .connection = finding->connection,
               .finding = finding};
    if (!state->grouped) {
        row_output_add(state->output, &row);
    } else if (row_output_accepts(state->output, &row)) {
        const FindingGroup *group = finding_groups_add(&state->groups, finding);
        if (group->count == 1 && run_is_watched(state->run))
            print_group(group);
    }
}

static void print_groups(Validation *state)
{
    finding_groups_sort(&state->groups);
    for (size_t i = 0; i < state->groups.groups.count; i++) {
        const FindingGroup *group = table_at(&state->groups.groups, i);
        if (group->count > 1 || !run_is_watched(state->run))
            print_group(group);
    }
}

static void add_why_incomplete(Buffer *out, const Options *options, const Outcome *outcome)
{
    const char *joint = "game traffic is missing: ";
    if (!outcome->saw_game && !outcome->missing)
        buffer_add_text(out, why_no_game(&options->input, outcome));
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (outcome->balance.missing[cause].count == 0)
            continue;
        buffer_printf(out, "%s%s", joint,
                      missing_in_words(cause, outcome->balance.missing[cause]).text);
        joint = "; ";
    }
}

static void print_verdict(const Options *options, const Run *run, Exit exit)
{
    static const char *const words[] = {
        [EXIT_FINE] = "Valid", [EXIT_FAULT] = "Not valid", [EXIT_INCOMPLETE] = "Not all checked"};
    const Outcome *outcome = run_outcome(run);
    Buffer why = {};
    if (exit == EXIT_INCOMPLETE)
        add_why_incomplete(&why, options, outcome);
    if (options->format == FORMAT_TEXT)
        buffer_printf(console_out(), "%s: %s%s%s\n", words[exit],
                      findings_in_words(outcome->by_severity).text, why.size ? "; " : "",
                      buffer_text(&why));
    if (exit != EXIT_FINE && (options->format != FORMAT_TEXT || !isatty(STDOUT_FILENO)))
        say("%s: %s", words[exit],
            why.size ? buffer_text(&why) : findings_in_words(outcome->by_severity).text);
    buffer_free(&why);
}

Exit command_validate(const Options *options)
{
    struct stat found;
    if (options->operands.count == 1 && stat(options->operands.items[0], &found) == 0 &&
        S_ISDIR(found.st_mode))
        return validate_folder(options, options->operands.items[0]);
    Error error;
    Validation state = {.output = row_output_new(options, &finding_rows, &error),
                        .groups = finding_groups_new(true),
                        .grouped = options->format == FORMAT_TEXT && !options->sort &&
                                   !options->group_by && !options->top};
    if (!state.output)
        return refuse(&error);
    bool read =
        read_input(&options->input, (Sink){.context = &state, .finding = on_finding}, &state.run);
    row_output_finish(state.output, read && !state.grouped);
    if (state.run)
        print_groups(&state);
    Exit exit = read ? exit_of_ruling(outcome_ruling(run_outcome(state.run), &options->rules))
                     : EXIT_UNUSABLE;
    if (read)
        print_verdict(options, state.run, exit);
    run_free(state.run);
    finding_groups_free(&state.groups);
    return exit;
}
