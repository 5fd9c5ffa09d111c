#include "tui/cli/help.h"
#include "tui/cli/option_table.h"

static void add_roff_line(Buffer *out, const char *text)
{
    buffer_add_text(out, "\\&");
    for (; *text; text++) {
        if (*text == '-')
            buffer_add_text(out, "\\-");
        else if (*text == '\'')
            buffer_add_text(out, "\\(aq");
        else if (*text == '^')
            buffer_add_text(out, "\\(ha");
        else
            buffer_add_byte(out, (uint8_t)*text);
    }
    buffer_add_byte(out, '\n');
}

static void add_option(Buffer *out, const OptionSpec *spec)
{
    buffer_add_text(out, ".TP\n.B ");
    Buffer term = {};
    if (spec->letter)
        buffer_printf(&term, "-%c, ", spec->letter);
    buffer_printf(&term, "--%s%s%s", spec->name, spec->argument ? " \\fI" : "",
                  spec->argument ? spec->argument : "");
    add_roff_line(out, buffer_text(&term));
    buffer_free(&term);
    add_roff_line(out, spec->help);
    if (spec->commands)
        buffer_printf(out, "(%s)\n", spec->commands);
}

void help_add_man_page(Buffer *out)
{
    buffer_add_text(
        out,
        ".TH SPRITECAP 1 \"\" \"spritecap " SPRITECAP_VERSION
        "\"\n.SH NAME\nspritecap \\- " HELP_ABOUT "\n"
        ".SH SYNOPSIS\n.B spritecap\n.RI [ COMMAND ] \" INPUT \" [ OPTIONS ]\n.SH DESCRIPTION\n");
    add_roff_line(out, HELP_INPUT);
    buffer_add_text(out, ".SH COMMANDS\n");
    for (const Command *command = commands; command->name; command++) {
        buffer_printf(out, ".TP\n.BI %s \" %s\"\n", command->name, command->operands);
        add_roff_line(out, command->summary);
    }
    buffer_add_text(out, ".SH OPTIONS\n");
    for (const OptionSpec *spec = option_specs; spec->name; spec++)
        add_option(out, spec);
    buffer_add_text(out, ".SH EXIT STATUS\n");
    add_roff_line(out, HELP_EXIT);
    buffer_add_text(out, ".SH FINDINGS\n");
    for (const FindingKind *kind = finding_kinds; kind < finding_kinds + FINDING_COUNT; kind++) {
        buffer_printf(out, ".TP\n.BR %s \" (%s)\"\n", kind->code, severity_name(kind->severity));
        add_roff_line(out, kind->meaning);
    }
    buffer_add_text(out,
                    ".SH ENVIRONMENT\n.TP\n.B SSLKEYLOGFILE\nThe key log, unless one is given\n"
                    ".TP\n.B TMPDIR\nWhere packets wait on disk; /var/tmp by default\n.TP\n.B "
                    "NO_COLOR\nTurns colour off in the view\n"
                    ".SH SEE ALSO\n.BR tcpdump (8),\n.BR pcap\\-filter (7),\nand the manual in "
                    "share/doc/spritecap.\n");
}
