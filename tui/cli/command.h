/* The table of commands, and what they all share. */
#pragma once

#include "tui/cli/options.h"

typedef enum {
    EXIT_FINE = 0,
    EXIT_FAULT = 1,      /* an error, a broken budget or gate, or a decoder that disagrees */
    EXIT_UNUSABLE = 2,   /* wrong usage, an unreadable input or a failed write */
    EXIT_INCOMPLETE = 3, /* nothing wrong was seen, but not all was seen */
} Exit;

struct Command {
    const char *name;
    const char *operands;
    const char *summary;
    unsigned formats; /* a bit for each Format */
    Exit (*run)(const Options *options);
};

/* Ends with one that has no name. */
extern const Command commands[];

/* NULL if there is none. */
const Command *command_by_name(const char *name);

/* What `validate` makes of it. */
Exit outcome_exit(const Options *options, const Outcome *outcome);

/* A sentence for an input without game traffic. */
const char *why_no_game(const Options *options);

Exit command_help(const Options *options);
Exit command_view(const Options *options);
Exit command_report(const Options *options);
Exit command_messages(const Options *options);
Exit command_sprites(const Options *options);
Exit command_maps(const Options *options);
Exit command_validate(const Options *options);
Exit command_diff(const Options *options);
Exit command_audit(const Options *options);
Exit command_repack(const Options *options);
Exit command_export(const Options *options);
Exit command_fuzz(const Options *options);
