#include "tui/cli/options.h"

#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dissect/base/text.h"
#include "dissect/base/url.h"
#include "tui/cli/option_table.h"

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
    return spec->name ? spec : nullptr;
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
    FOR_EACH (earlier, *given)
        if (*earlier == spec && !option_may_repeat(spec))
            return fail(error, "--%s is given twice, and takes one value", spec->name);
    PUSH(*given, spec);
    return spec->set(options, spec, optarg, error);
}

static bool read_arguments(Options *options, int argc, char **argv, SpecList *given, Error *error)
{
    ARRAY(struct option) longs = {};
    Buffer letters = {};
    buffer_add_text(&letters, "-:"); /* operands in their order, and no messages from getopt */
    for (const OptionSpec *spec = option_specs; spec->name; spec++) {
        PUSH(longs, (struct option){spec->name, spec->argument ? required_argument : no_argument,
                                    nullptr, FIRST_LONG_OPTION + (int)(spec - option_specs)});
        if (spec->letter)
            buffer_printf(&letters, "%c%s", spec->letter, spec->argument ? ":" : "");
    }
    PUSH(longs, (struct option){});
    bool sound = true;
    optind = 0; /* which starts getopt afresh */
    for (int code; sound && (code = getopt_long(argc, argv, buffer_text(&letters), longs.items,
                                                nullptr)) != -1;)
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
    if (!options->help)
        options->command = command_by_name(for_a_person ? "view" : "report");
    return true;
}

static bool check_fit(const Options *options, const SpecList *given, Error *error)
{
    const Command *command = options->command;
    FOR_EACH (spec, *given) {
        if (!option_applies(*spec, command))
            return fail(error, "--%s is not for %s, but for: %s", (*spec)->name, command->name,
                        (*spec)->commands);
        if (options->merge && option_is_for_input(*spec))
            return fail(error, "--merge adds up whole reports; give --%s when making them",
                        (*spec)->name);
    }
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
    size_t first = command->traits & TAKES_TWO_INPUTS ? 1 : 0, urls = 0;
    size_t count = input->name_count - LESSER(first, input->name_count);
    for (size_t i = first; i < input->name_count; i++)
        urls += name_is_url(input->names[i]);
    if (input->interface && count)
        return fail(error, "give either -i or a file, not both");
    if (input->name_count < first + !input->interface || (first && count > 1 && !urls))
        return fail(error, "usage: spritecap %s %s", command->name, command->operands);
    return !urls || urls == count ||
           fail(error, "give either URLs or files as one input, not both");
}

typedef struct {
    bool url, secure_url, live;
} InputKinds;

static void add_kind(InputKinds *kinds, const char *name)
{
    struct stat file;
    bool is_url = name_is_url(name);
    kinds->url |= is_url;
    kinds->secure_url |= is_url && url_parse(bytes_of_text(name)).secure;
    kinds->live |= strcmp(name, "-") == 0 || stat(name, &file) != 0 ||
                   !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode));
}

/* An option that no input can use would be ignored in silence. */
static bool check_use(const Options *options, Error *error)
{
    const InputOptions *input = &options->input;
    InputKinds kinds = {.live = input->interface != nullptr};
    FOR_EACH (name, options->operands)
        add_kind(&kinds, *name);
    if (options->against)
        add_kind(&kinds, options->against);
    if (options->server)
        add_kind(&kinds, options->server);
    if (input->headers.count && !kinds.url)
        return fail(error, "--header is for a URL");
    if (input->ca_path && !kinds.secure_url)
        return fail(error, "--cacert is for a wss:// URL");
    if (input->not_promiscuous && !input->interface)
        return fail(error, "-p is for a capture with -i");
    if (input->duration && !kinds.live)
        return fail(error,
                    "--duration is for a URL, an interface or a pipe; a file is read to its end");
    return true;
}

static void guard_inputs(Options *options)
{
    Guard *guard = options->input.guard;
    FOR_EACH (name, options->operands)
        guard_add(guard, *name);
    FOR_EACH (path, options->input.keylog_paths)
        guard_add(guard, *path);
    guard_add(guard, getenv("SSLKEYLOGFILE"));
    guard_add(guard, options->input.ca_path);
    guard_add(guard, options->types_path);
    guard_add(guard, options->against);
    guard_add(guard, options->budgets_path);
}

static void settle_rules(Options *options)
{
    for (size_t code = 0; code < FINDING_COUNT; code++)
        options->rules.fails[code] =
            (finding_kinds[code].severity == SEVERITY_ERROR || options->fail_on[code]) &&
            !options->allowed[code];
}

bool options_parse(Options *options, int argc, char **argv, Error *error)
{
    *options = (Options){.input.guard = NEW(Guard), .port = 8080, .speed = 1};
    *options->input.guard = guard_new();
    SpecList given = {};
    bool sound =
        read_arguments(options, argc, argv, &given, error) && choose_command(options, error);
    options->input.names = options->operands.items;
    options->input.name_count = options->operands.count;
    settle_rules(options);
    bool reads = sound && !options->help && !options->version && !options->list_interfaces &&
                 !(options->command->traits & TAKES_NO_INPUT);
    if (reads) {
        sound = check_fit(options, &given, error) && check_input(options, error) &&
                check_use(options, error);
        guard_inputs(options);
        options->input.writes_files = options->output || options->out_folder || options->exec ||
                                      options->command->traits & WRITES_FILES;
    }
    free(given.items);
    return sound;
}

bool options_parse_clause(Options *options, const Options *outer, int argc, char **argv,
                          Error *error)
{
    *options = (Options){.command = outer->command};
    memcpy(options->fail_on, outer->fail_on, sizeof options->fail_on);
    memcpy(options->allowed, outer->allowed, sizeof options->allowed);
    SpecList given = {};
    bool sound =
        read_arguments(options, argc, argv, &given, error) && check_fit(options, &given, error);
    if (sound && options->operands.count)
        sound = fail(error, "expected an option, found %s",
                     text_quote(bytes_of_text(options->operands.items[0])).text);
    FOR_EACH (spec, given)
        if (sound &&
            (options->budgets_path || (!(*spec)->commands && !option_chooses_connections(*spec))))
            sound = fail(error, "--%s is for the whole input, so give it on the command line",
                         options->budgets_path ? "budgets" : (*spec)->name);
    settle_rules(options);
    free(given.items);
    return sound;
}

void options_free(Options *options)
{
    if (options->input.guard)
        guard_free(options->input.guard);
    free(options->input.guard);
    free(options->input.keylog_paths.items);
    free(options->input.headers.items);
    free(options->operands.items);
    free(options->required.items);
    free(options->denied.items);
    free(options->ignored.items);
}
