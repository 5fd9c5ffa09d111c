#include "tui/cli/command.h"

#define TEXT (1U << FORMAT_TEXT)
#define DOCUMENT (TEXT | 1U << FORMAT_JSON | 1U << FORMAT_MARKDOWN)
#define ROWS (DOCUMENT | 1U << FORMAT_JSONL | 1U << FORMAT_CSV)

const Command commands[] = {
    {"view", "INPUT", "Browse connections, packets, sprites and the scene", TEXT, command_view},
    {"report", "INPUT", "Where the bytes go: types, encodings, labels, waste, findings", DOCUMENT,
     command_report},
    {"messages", "INPUT", "One row for each message", ROWS, command_messages},
    {"sprites", "INPUT", "One row for each sprite definition, with its pixels' facts", ROWS,
     command_sprites},
    {"maps", "INPUT", "One row for each map", ROWS, command_maps},
    {"validate", "INPUT|FOLDER", "One row for each finding, or for each file of a folder", ROWS,
     command_validate},
    {"diff", "OLD NEW", "What changed in the init, or between two maps", DOCUMENT, command_diff},
    {"audit", "INPUT", "Check every connection against budgets", DOCUMENT, command_audit},
    {"repack", "INPUT", "The smallest lossless form of each init", DOCUMENT, command_repack},
    {"export", "INPUT", "Write a baseline, sprites, the scene, a map or packets", TEXT,
     command_export},
    {"fuzz", "INPUT", "Test a decoder with labelled mutants of real packets",
     TEXT | 1U << FORMAT_JSON, command_fuzz},
    {"help", "[TOPIC]", "A command, or: findings, columns, man, bash, zsh", DOCUMENT, command_help},
    {0},
};

const Command *command_by_name(const char *name)
{
    for (const Command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return NULL;
}

Exit outcome_exit(const Options *options, const Outcome *outcome)
{
    for (size_t code = 0; code < FINDING_COUNT; code++)
        if (options->fails[code] && outcome->by_code[code])
            return EXIT_FAULT;
    return outcome->missing || !outcome->saw_game ? EXIT_INCOMPLETE : EXIT_FINE;
}

const char *why_no_game(const Options *options)
{
    if (options->input.dissect.audience != AUDIENCE_ALL)
        return "no game connection matches --sprites-off or --sprites-on, and any --path or "
               "--conn; 'spritecap report' lists those there are";
    if (options->input.dissect.path || options->input.dissect.connection)
        return "no game connection matches --path or --conn; 'spritecap report' lists those there "
               "are";
    return "no readable game traffic was found";
}
