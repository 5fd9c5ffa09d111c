/* Every option, once. */
#pragma once

#include "tui/cli/command.h"

typedef struct OptionSpec OptionSpec;

/* Stores `value`, or says what would be right. */
typedef bool OptionSetter(Options *options, const OptionSpec *spec, const char *value,
                          Error *error);

struct OptionSpec {
    const char *name;
    char letter;
    const char *argument; /* null for a flag */
    const char *commands; /* their names, or null for all */
    OptionSetter *set;
    size_t member; /* offset in Options */
    const char *help;
    const char *(*choice)(size_t index); /* its values, then null */
};

/* Ends with one that has no name. */
extern const OptionSpec option_specs[];

bool option_applies(const OptionSpec *spec, const Command *command);

/* Whether a second value adds to the first. A flag may be repeated too. */
bool option_may_repeat(const OptionSpec *spec);

/* Whether it bears on how an input is read. */
bool option_is_for_input(const OptionSpec *spec);

const char *format_name(Format format);

bool option_chooses_connections(const OptionSpec *spec);
