/* The table of commands. */
#include "tui/commands/commands.h"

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
    {"diff", "OLD NEW", "What changed in the init, or between two maps", DOCUMENT, command_diff,
     TAKES_TWO_INPUTS},
    {"audit", "INPUT", "Check every connection against budgets", DOCUMENT, command_audit},
    {"repack", "INPUT", "The smallest lossless form of each init", DOCUMENT, command_repack},
    {"export", "INPUT", "Write a baseline, sprites, the scene, a map or packets", TEXT,
     command_export, WRITES_FILES},
    {"fuzz", "INPUT", "Test a decoder with labelled mutants of real packets",
     TEXT | 1U << FORMAT_JSON, command_fuzz},
    {"help", "[TOPIC]", "A command, or: findings, columns, man, bash, zsh", DOCUMENT, command_help,
     TAKES_NO_INPUT},
    {0},
};
