#include "tui/options.h"

#include <getopt.h>
#include <unistd.h>

#include "dissect/base/text.h"
#include "tui/option_table.h"

enum {
    OPERAND = 1,
    FIRST_LONG_OPTION = 256,
};

typedef ARRAY(const OptionSpec *) SpecList;

static const OptionSpec *spec_of(int code)
{
    if (code >= FIRST_LONG_OPTION)
        return &option_specs[code - FIRST_LONG_OPTION];
    const OptionSpec *spec = option_specs;
    while (spec->name && (spec->letter != code || code == 0))
        spec++;
    return spec->name ? spec : NULL;
}

static bool take_argument(Options *options, int code, const char *word, SpecList *given,
                          Error *error)
{
    if (code == OPERAND) {
        PUSH(options->operands, optarg);
        return true;
    }
    const OptionSpec *spec = spec_of(code == ':' || code == '?' ? optopt : code);
    if (!spec) {
        Bytes rest = bytes_of_text(word);
        return fail(error, "there is no option %s; --help lists them",
                    optopt ? phrase("-%c", optopt).text : text_quote(bytes_split(&rest, '=')).text);
    }
    if (code == ':' || code == '?')
        return spec->argument ? fail(error, "--%s needs its %s", spec->name, spec->argument)
                              : fail(error, "--%s takes no value", spec->name);
    PUSH(*given, spec);
    return spec->set(options, spec, optarg, error);
}

static bool read_arguments(Options *options, int argc, char **argv, SpecList *given, Error *error)
{
    ARRAY(struct option) longs = {0};
    Buffer letters = {0};
    buffer_add_text(&letters, "-:"); /* operands in their order, and no messages from getopt */
    for (const OptionSpec *spec = option_specs; spec->name; spec++) {
        PUSH(longs, (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                    NULL, FIRST_LONG_OPTION + (int)(spec - option_specs)});
        if (spec->letter)
            buffer_printf(&letters, "%c%s", spec->letter, spec->argument ? ":" : "");
    }
    PUSH(longs, (struct option){0});
    bool sound = true;
    for (int code;
         sound && (code = getopt_long(argc, argv, buffer_text(&letters), longs.items, NULL)) != -1;)
        sound = take_argument(options, code, argv[optind - 1], given, error);
    while (sound && optind < argc)
        PUSH(options->operands, argv[optind++]);
    free(longs.items);
    buffer_free(&letters);
    return sound;
}

static bool choose_command(Options *options, Error *error)
{
    Strings *operands = &options->operands;
    const char *first = operands->count ? operands->items[0] : "";
    options->command = command_by_name(first);
    if (options->command) {
        memmove(operands->items, operands->items + 1, --operands->count * sizeof *operands->items);
        return true;
    }
    if (operands->count > 1 && !strpbrk(first, "./:-") && access(first, F_OK) != 0)
        return fail(error, "%s is neither a command nor a file; --help lists the commands",
                    text_quote(bytes_of_text(first)).text);
    options->help |= operands->count == 0 && !options->input.interface && !options->version &&
                     !options->list_interfaces;
    bool for_a_person =
        isatty(STDOUT_FILENO) && options->format == FORMAT_TEXT && !options->merge && !options->top;
    options->command = options->help ? NULL : command_by_name(for_a_person ? "view" : "report");
    return true;
}

static bool check_fit(const Options *options, const SpecList *given, Error *error)
{
    const Command *command = options->command;
    FOR_EACH (spec, *given)
        if (!option_applies(*spec, command))
            return fail(error, "--%s is not for %s, but for: %s", (*spec)->name, command->name,
                        (*spec)->commands);
    if (command->formats >> options->format & 1)
        return true;
    fail(error, "%s has no %s format; it has", command->name, format_name(options->format));
    for (Format format = FORMAT_TEXT; format <= FORMAT_MARKDOWN; format++)
        if (command->formats >> format & 1)
            fail(error, "%s%s %s", error->text, format ? "," : "", format_name(format));
    return false;
}

static bool check_input(const Options *options, Error *error)
{
    const InputOptions *input = &options->input;
    const Command *command = options->command;
    bool compares = command->run == command_diff;
    if (!compares && input->interface && input->name_count)
        return fail(error, "give either -i or a file, not both");
    if (compares ? input->name_count + (input->interface != NULL) != 2
                 : !input->interface && !input->name_count)
        return fail(error, "usage: spritecap %s %s", command->name, command->operands);
    return true;
}

bool options_parse(Options *options, int argc, char **argv, Error *error)
{
    *options = (Options){0};
    SpecList given = {0};
    bool sound =
        read_arguments(options, argc, argv, &given, error) && choose_command(options, error);
    options->input.names = options->operands.items;
    options->input.name_count = options->operands.count;
    for (size_t code = 0; code < FINDING_COUNT; code++)
        options->fails[code] =
            (finding_kinds[code].severity == SEVERITY_ERROR || options->fail_on[code]) &&
            !options->allowed[code];
    bool reads = sound && !options->help && !options->version && !options->list_interfaces &&
                 options->command->run != command_help;
    if (reads) {
        sound = check_fit(options, &given, error) && check_input(options, error);
        options->input.writes_files = options->output || options->out_folder || options->exec ||
                                      options->command->run == command_export;
    }
    free(given.items);
    return sound;
}

void options_free(Options *options)
{
    free(options->operands.items);
    free(options->required.items);
    free(options->denied.items);
    free(options->ignored.items);
}
