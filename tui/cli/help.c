#include "tui/cli/help.h"

#include "analyzer/words/width.h"
#include "dissect/base/text.h"
#include "tui/cli/option_table.h"

enum {
    HELP_INDENT = 28,
};

static void add_entry(Buffer *out, Phrase term, const char *meaning)
{
    buffer_printf(out, "  %-*s ", HELP_INDENT - 3, term.text);
    add_wrapped(out, bytes_of_text(meaning), HELP_INDENT, PAGE_WIDTH);
}

static void add_options(Buffer *out, const Command *command)
{
    for (const OptionSpec *spec = option_specs; spec->name; spec++) {
        if (command ? !spec->commands || !option_applies(spec, command) : spec->commands != nullptr)
            continue;
        add_entry(out,
                  phrase("%s--%s %s", spec->letter ? phrase("-%c, ", spec->letter).text : "",
                         spec->name, spec->argument ? spec->argument : ""),
                  spec->help);
    }
}

void help_add(Buffer *out, const Command *command)
{
    if (command) {
        buffer_printf(out, "Usage: spritecap %s %s [OPTIONS]\n%s.\n\n", command->name,
                      command->operands, command->summary);
        add_options(out, command);
    } else {
        buffer_add_text(out, "spritecap: " HELP_ABOUT
                             "\nUsage: spritecap [COMMAND] INPUT [OPTIONS]\n\n");
        for (const Command *each = commands; each->name; each++)
            add_entry(out, phrase("%s %s", each->name, each->operands), each->summary);
    }
    buffer_add_text(out, "\nFor every command:\n");
    add_options(out, nullptr);
    buffer_add_byte(out, '\n');
    add_wrapped(out, LITERAL(HELP_INPUT), 0, PAGE_WIDTH);
    buffer_add_byte(out, '\n');
    add_wrapped(out, LITERAL(HELP_EXIT), 0, PAGE_WIDTH);
}
