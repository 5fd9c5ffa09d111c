#include "tui/cli/help.h"

#include "analyzer/rows/columns.h"
#include "analyzer/words/width.h"
#include "tui/commands/commands.h"
#include "tui/print/console.h"
#include "tui/print/grid.h"

static void add_findings(Buffer *out, Format format)
{
    if (format == FORMAT_MARKDOWN)
        buffer_add_text(out, "| Code | Severity | Meaning |\n| --- | --- | --- |\n");
    for (const FindingKind *kind = finding_kinds; kind < finding_kinds + FINDING_COUNT; kind++) {
        if (format == FORMAT_MARKDOWN) {
            buffer_printf(out, "| `%s` | %s | %s |\n", kind->code, severity_name(kind->severity),
                          kind->meaning);
        } else {
            buffer_printf(out, "%-29s %-7s ", kind->code, severity_name(kind->severity));
            add_wrapped(out, bytes_of_text(kind->meaning), 38, PAGE_WIDTH);
        }
    }
}

static void add_columns(Buffer *out)
{
    const RowType *const types[] = {&packet_rows, message_rows(), sprite_rows(), &object_rows,
                                    &field_rows,  &map_rows,      &finding_rows};
    Buffer names = {};
    for (size_t t = 0; t < COUNT_OF(types); t++) {
        names.size = 0;
        for (size_t i = 0; i < types[t]->count; i++)
            buffer_printf(&names, "%s%s", i ? ", " : "", types[t]->columns[i].name);
        buffer_printf(out, "%-10s", types[t]->name);
        add_wrapped(out, buffer_bytes(&names), 10, PAGE_WIDTH);
    }
    buffer_free(&names);
}

Exit command_help(const Options *options)
{
    Buffer *out = console_out();
    const char *topic = options->operands.count ? options->operands.items[0] : "";
    if (!*topic || command_by_name(topic))
        help_add(out, command_by_name(topic));
    else if (strcmp(topic, "findings") == 0)
        add_findings(out, options->format);
    else if (strcmp(topic, "columns") == 0)
        add_columns(out);
    else if (strcmp(topic, "man") == 0)
        help_add_man_page(out);
    else if (strcmp(topic, "bash") == 0)
        help_add_bash_completion(out);
    else if (strcmp(topic, "zsh") == 0)
        help_add_zsh_completion(out);
    else
        return refuse(
            &(Error){"help has these topics: a command, findings, columns, man, bash, zsh"});
    return EXIT_FINE;
}
