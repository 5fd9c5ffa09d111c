#include "tui/cli/command.h"

const Command *command_by_name(const char *name)
{
    for (const Command *command = commands; command->name; command++)
        if (strcmp(command->name, name) == 0)
            return command;
    return nullptr;
}

Exit exit_of_ruling(Ruling ruling)
{
    static const Exit exits[] = {[RULING_PASS] = EXIT_FINE,
                                 [RULING_FAIL] = EXIT_FAULT,
                                 [RULING_INCOMPLETE] = EXIT_INCOMPLETE};
    return exits[ruling];
}
