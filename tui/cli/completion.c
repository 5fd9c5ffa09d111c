#include "dissect/base/text.h"
#include "tui/cli/help.h"
#include "tui/cli/option_table.h"

static void add_choices(Buffer *out, const OptionSpec *spec)
{
    for (size_t i = 0; spec->choice(i); i++)
        buffer_printf(out, "%s%s", i ? " " : "", spec->choice(i));
}

static void add_command_names(Buffer *out, const char *between)
{
    for (const Command *command = commands; command->name; command++)
        buffer_printf(out, "%s%s", command == commands ? "" : between, command->name);
}

void help_add_bash_completion(Buffer *out)
{
    buffer_add_text(out, "_spritecap() {\n    local word command=view words\n    for word in "
                         "\"${COMP_WORDS[@]:1:COMP_CWORD-1}\"; do\n        case $word in ");
    add_command_names(out, "|");
    buffer_add_text(out, ") command=$word; break ;; esac\n    done\n    case $3 in\n");
    for (const OptionSpec *spec = option_specs; spec->name; spec++) {
        if (!spec->choice)
            continue;
        buffer_printf(out, "    --%s) words='", spec->name);
        add_choices(out, spec);
        buffer_add_text(out, "' ;;\n");
    }
    buffer_add_text(out, "    -i|--interface) words=$(\"$1\" --list-interfaces | cut -d' ' -f1) "
                         ";;\n    esac\n    case $command$2 in\n");
    for (const Command *command = commands; command->name; command++) {
        buffer_printf(out, "    %s-*) words='", command->name);
        for (const OptionSpec *spec = option_specs; spec->name; spec++)
            if (option_applies(spec, command))
                buffer_printf(out, "--%s ", spec->name);
        buffer_add_text(out, "' ;;\n");
    }
    buffer_add_text(out,
                    "    esac\n    if [[ -z $words && $COMP_CWORD == 1 ]]; then\n        words='");
    add_command_names(out, " ");
    buffer_add_text(out, "'\n    fi\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- "
                         "\"$2\")\n}\ncomplete -o default -F _spritecap spritecap\n");
}

/* Inside single quotes and brackets. */
static void add_zsh_text(Buffer *out, const char *text)
{
    for (; *text; text++)
        buffer_printf(out, *text == '\'' ? "'\\''" : strchr("[]:", *text) ? "\\%c" : "%c", *text);
}

static void add_zsh_option(Buffer *out, const OptionSpec *spec, Phrase name)
{
    buffer_printf(out, "        '*%s[", name.text);
    add_zsh_text(out, spec->help);
    buffer_add_byte(out, ']');
    if (spec->argument)
        buffer_printf(out, ":%s:", spec->argument);
    if (spec->choice) {
        buffer_add_byte(out, '(');
        add_choices(out, spec);
        buffer_add_byte(out, ')');
    } else if (spec->argument) {
        buffer_add_text(out, spec->letter == 'i' ? "_net_interfaces" : "_files");
    }
    buffer_add_text(out, "'\n");
}

void help_add_zsh_completion(Buffer *out)
{
    buffer_add_text(out, "#compdef spritecap\nlocal -a options\ncase ${${words[(r)(");
    add_command_names(out, "|");
    buffer_add_text(out, ")]}:-view} in\n");
    for (const Command *command = commands; command->name; command++) {
        buffer_printf(out, "%s)\n    options=(\n", command->name);
        for (const OptionSpec *spec = option_specs; spec->name; spec++) {
            if (option_applies(spec, command))
                add_zsh_option(out, spec, phrase("--%s", spec->name));
            if (option_applies(spec, command) && spec->letter)
                add_zsh_option(out, spec, phrase("-%c", spec->letter));
        }
        buffer_add_text(out, "    ) ;;\n");
    }
    buffer_add_text(out, "esac\n_arguments $options '1:command:{_alternative \"commands:command:(");
    add_command_names(out, " ");
    buffer_add_text(out, ")\" files:file:_files}' '*:file:_files'\n");
}
