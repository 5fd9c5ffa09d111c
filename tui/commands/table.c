/* The table of commands. */
#include "tui/commands/commands.h"

static constexpr unsigned TEXT = 1U << FORMAT_TEXT;
static constexpr unsigned DOCUMENT = TEXT | 1U << FORMAT_JSON | 1U << FORMAT_MARKDOWN;
static constexpr unsigned ROWS = DOCUMENT | 1U << FORMAT_JSONL | 1U << FORMAT_CSV;

const Command commands[] = {
    {"view", "INPUT", "Browse connections, packets, sprites and the scene", TEXT,
     .run = command_view},
    {"report", "INPUT", "Where the bytes go: types, encodings, labels, waste, findings", DOCUMENT,
     .run = command_report},
    {"savings", "INPUT", "What each change would save, measured on the traffic", DOCUMENT,
     .run = command_savings},
    {"packets", "INPUT", "One row for each packet, with the gap before it", ROWS,
     .run = command_packets},
    {"messages", "INPUT", "One row for each message", ROWS, .run = command_messages},
    {"sprites", "INPUT", "One row for each sprite definition, with its pixels' facts", ROWS,
     .run = command_sprites},
    {"objects", "INPUT", "One row for each object at a moment, and why it is hidden", ROWS,
     .run = command_objects},
    {"fields", "INPUT", "One row for each field of JSON and MessagePack messages", ROWS,
     .run = command_fields},
    {"maps", "INPUT", "One row for each map", ROWS, .run = command_maps},
    {"validate", "INPUT|FOLDER", "One row for each finding, or for each file of a folder", ROWS,
     .run = command_validate},
    {"diff", "OLD NEW", "What changed in the init, or between two maps", DOCUMENT, TAKES_TWO_INPUTS,
     command_diff},
    {"audit", "INPUT", "Check every connection against budgets", DOCUMENT, .run = command_audit},
    {"repack", "INPUT", "The smallest lossless form of each init", DOCUMENT, .run = command_repack},
    {"export", "INPUT", "Write a baseline, sprites, the scene, a map or packets", TEXT,
     WRITES_FILES, command_export},
    {"fuzz", "INPUT", "Test a decoder with labelled mutants of real packets",
     TEXT | 1U << FORMAT_JSON, .run = command_fuzz},
    {"serve", "INPUT", "Replay a connection to WebSocket clients", TEXT, .run = command_serve},
    {"help", "[TOPIC]", "A command, or: findings, columns, man, bash, zsh", DOCUMENT,
     TAKES_NO_INPUT, command_help},
    {},
};
