/* What a command is. The table of them is in commands/table.c. */
#pragma once

#include "tui/cli/options.h"

typedef enum {
    EXIT_FINE = 0,
    EXIT_FAULT = 1,      /* an error, a broken budget or gate, or a decoder that disagrees */
    EXIT_UNUSABLE = 2,   /* wrong usage, an unreadable input or a failed write */
    EXIT_INCOMPLETE = 3, /* nothing wrong was seen, but not all was seen */
} Exit;

typedef enum {
    TAKES_NO_INPUT = 1,
    TAKES_TWO_INPUTS = 2,
    WRITES_FILES = 4, /* whatever its options */
} CommandTrait;

struct Command {
    const char *name;
    const char *operands;
    const char *summary;
    unsigned formats; /* a bit for each Format */
    unsigned traits;  /* of CommandTrait */
    Exit (*run)(const Options *options);
};

/* Ends with one that has no name. */
extern const Command commands[];

/* Null if there is none. */
const Command *command_by_name(const char *name);

Exit exit_of_ruling(Ruling ruling);
