#include "tui/cli/option_table.h"

#include <math.h>

#include "analyzer/input/upgrade.h"
#include "analyzer/rows/filter.h"
#include "analyzer/words/glob.h"
#include "analyzer/words/units.h"
#include "dissect/map/map.h"
#include "dissect/protocols/sprite/protocol.h"
#include "dissect/records/protocol.h"

#define CLIENT_PACKET "sprite-v1-client"

static void *member(Options *options, const OptionSpec *spec)
{
    return (char *)options + spec->member;
}

static bool expected(const OptionSpec *spec, const char *value, const char *what, Error *error)
{
    fail(error, "--%s: expected %s, found %s", spec->name, what,
         text_quote(bytes_of_text(value)).text);
    for (size_t i = 0; spec->choice && spec->choice(i) && i < 16; i++)
        fail(error, "%s%s %s", error->text, i ? "," : "; there are", spec->choice(i));
    return false;
}

static bool set_flag(Options *options, const OptionSpec *spec, const char *, Error *)
{
    return *(bool *)member(options, spec) = true;
}

static bool set_text(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    *(const char **)member(options, spec) = value;
    return *value || expected(spec, value, spec->argument, error);
}

static bool set_path(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    return *value == '/' ? set_text(options, spec, value, error)
                         : expected(spec, value, "a path such as /global", error);
}

static bool add_text(Options *options, const OptionSpec *spec, const char *value, Error *)
{
    Strings *strings = member(options, spec);
    PUSH(*strings, value);
    return true;
}

static bool add_header(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    return upgrade_check_header(value, error) && add_text(options, spec, value, error);
}

static bool set_audience(Options *options, const OptionSpec *spec, const char *, Error *error)
{
    Audience *audience = member(options, spec);
    Audience wanted = strcmp(spec->name, "sprites-off") == 0 ? AUDIENCE_BOTS : AUDIENCE_WITH_PIXELS;
    if (*audience != AUDIENCE_ALL && *audience != wanted)
        return fail(error, "give either --sprites-off or --sprites-on, or neither for both");
    *audience = wanted;
    return true;
}

static bool set_number(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    int64_t number,
        least = spec->member == offsetof(Options, seed) || spec->member == offsetof(Options, port)
                    ? 0
                    : 1;
    if (!text_to_integer(bytes_of_text(value), &number) || number < least || number > UINT32_MAX)
        return expected(spec, value,
                        phrase("a whole number from %d to %u", (int)least, UINT32_MAX).text, error);
    *(uint32_t *)member(options, spec) = (uint32_t)number;
    return true;
}

static bool set_seconds(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    Nanos *duration = member(options, spec);
    return (parse_duration(value, duration) && *duration >= MILLISECOND) ||
           expected(spec, value, "seconds, such as 30, 0.5 or 200ms", error);
}

static bool set_speed(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    char *unit;
    options->speed = strtod(value, &unit);
    return (unit != value && (!*unit || strcmp(unit, "x") == 0) &&
            (options->speed == 0 || (options->speed >= 0.001 && options->speed <= 1e6))) ||
           expected(spec, value, "a factor such as 2 or 0.5, or 0 for no pauses", error);
}

static bool set_moment(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    Moment *at = &options->at;
    int64_t packet;
    if (text_to_integer(bytes_of_text(value), &packet) && packet > 0)
        *at = (Moment){AT_PACKET, (uint64_t)packet};
    else if (strchr(value, 's') && parse_duration(value, &at->time) && at->time >= 0)
        at->kind = AT_TIME;
    return at->kind != AT_END ||
           expected(spec, value, "a packet's number, or a time such as 5.2s", error);
}

static bool set_budget(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    Budget *budget = member(options, spec);
    Bytes size = bytes_of_text(value);
    if (budget == &options->max_rate && size.size > 2 &&
        bytes_is(bytes_skip(size, size.size - 2), "/s"))
        size.size -= 2;
    *budget = (Budget){.given = true, .lifted = strcmp(value, "none") == 0};
    return budget->lifted || parse_size(size, &budget->bytes) ||
           expected(spec, value, "a size such as 600kB or 1MiB, or none", error);
}

static bool set_growth(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    char *unit;
    uint64_t bytes = 0;
    double percent = strtod(value, &unit);
    bool is_percent = unit != value && bytes_is(text_trim(bytes_of_text(unit)), "%") &&
                      isfinite(percent) && percent >= 0;
    if (!is_percent && !parse_size(bytes_of_text(value), &bytes))
        return expected(spec, value, "a share such as 5%, or a size such as 20kB", error);
    options->rules.max_growth = (Growth){true, is_percent, is_percent ? percent : (double)bytes};
    return true;
}

const char *format_name(Format format)
{
    static const char *const names[] = {"text", "json", "jsonl", "csv", "markdown"};
    return names[format];
}

static const char *format_choice(size_t index)
{
    return index <= FORMAT_MARKDOWN ? format_name((Format)index) : nullptr;
}

static bool set_format(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    for (options->format = FORMAT_TEXT; options->format <= FORMAT_MARKDOWN; options->format++)
        if (strcmp(value, format_name(options->format)) == 0)
            return true;
    return expected(spec, value, "a format", error);
}

static const char *as_choice(size_t index)
{
    for (const Protocol *const *protocol = protocols; *protocol; protocol++)
        if ((*protocol)->dissect && index-- == 0)
            return (*protocol)->name;
    for (const MapFormat *const *format = map_formats; *format; format++)
        if (index-- == 0)
            return (*format)->name;
    return index == 0 ? CLIENT_PACKET : nullptr;
}

static bool set_as(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    DissectOptions *dissect = &options->input.dissect;
    options->input.from_client = strcmp(value, CLIENT_PACKET) == 0;
    dissect->protocol =
        options->input.from_client ? &protocol_sprite_v1 : protocol_by_name(bytes_of_text(value));
    dissect->map_format = map_format_by_name(bytes_of_text(value));
    return dissect->protocol || dissect->map_format ||
           expected(spec, value, "a protocol or a map format", error);
}

static bool set_side(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    options->from_client = strcmp(value, "client") == 0;
    return options->from_client || strcmp(value, "server") == 0 ||
           expected(spec, value, "a side", error);
}

static const char *code_choice(size_t index)
{
    if (index == 0)
        return "warning";
    return index <= FINDING_COUNT ? finding_kinds[index - 1].code : nullptr;
}

/* Marks the findings that a list of codes, globs and severities names. */
static bool mark_codes(Options *options, const OptionSpec *spec, const char *value, Error *error)
{
    bool *marks = member(options, spec);
    Bytes list = bytes_of_text(value);
    do {
        Bytes name = text_trim(bytes_split(&list, ','));
        bool known = false;
        for (size_t code = 0; code < FINDING_COUNT; code++)
            if (bytes_is(name, severity_name(finding_kinds[code].severity)) ||
                glob_matches(name, bytes_of_text(finding_kinds[code].code)))
                known = marks[code] = true;
        if (!known)
            return fail(error, "--%s: there is no finding %s; 'spritecap help findings' lists them",
                        spec->name, text_quote(name).text);
    } while (list.size);
    return true;
}

#define ROWS "packets messages sprites objects fields maps validate"
#define GATED "validate audit diff"
#define AT(name) offsetof(Options, name)

/* clang-format off */
const OptionSpec option_specs[] = {
    {"format", 0, "NAME", nullptr, set_format, 0,
     "text, markdown or json; jsonl and csv for rows", format_choice},
    {"as", 0, "NAME", nullptr, set_as, 0,
     "Skip detection: a protocol, a map format or " CLIENT_PACKET, as_choice},
    {"conn", 0, "N", nullptr, set_number, AT(input.dissect.connection), "Only this connection"},
    {"path", 0, "PATH", nullptr, set_path, AT(input.dissect.path),
     "Only connections to this path, whatever the query"},
    {"init-packets", 0, "N", nullptr, set_number, AT(input.dissect.init_packets),
     "Take the server's first N packets as the init"},
    {"name-key", 0, "KEY", nullptr, set_text, AT(input.dissect.name_key),
     "The key that names a JSON or MessagePack message"},
    {"keylog", 0, "FILE", nullptr, add_text, AT(input.keylog_paths),
     "TLS secrets; $SSLKEYLOGFILE by default. May be repeated"},
    {"types", 0, "FILE", nullptr, set_text, AT(types_path),
     "The type codes that a tile map's client knows"},
    {"show-secrets", 0, nullptr, nullptr, set_flag, AT(input.dissect.show_secrets),
     "Show the values in a URL, and tokens that packets echo"},
    {"interface", 'i', "NAME", nullptr, set_text, AT(input.interface), "Capture live on this interface"},
    {"no-promiscuous", 'p', nullptr, nullptr, set_flag, AT(input.not_promiscuous),
     "With -i, only this host's traffic"},
    {"list-interfaces", 0, nullptr, nullptr, set_flag, AT(list_interfaces), "List the interfaces and exit"},
    {"capture-filter", 'f', "BPF", nullptr, set_text, AT(input.capture_filter),
     "Only these frames, as in tcpdump"},
    {"write", 'w', "FILE", nullptr, set_text, AT(input.write_path), "Save the frames as pcap"},
    {"duration", 0, "SECONDS", nullptr, set_seconds, AT(input.duration), "Stop live input after this long"},
    {"sprites-off", 0, nullptr, nullptr, set_audience, AT(input.dissect.audience),
     "Only bots; a URL is sent Sprites Off"},
    {"sprites-on", 0, nullptr, nullptr, set_audience, AT(input.dissect.audience),
     "Only clients that get pixels"},
    {"header", 0, "LINE", nullptr, add_header, AT(input.headers),
     "Send 'Name: value' to a URL. May be repeated"},
    {"cacert", 0, "FILE", nullptr, set_text, AT(input.ca_path), "Trust this CA for a wss:// URL"},
    {"help", 'h', nullptr, nullptr, set_flag, AT(help), "Show help and exit"},
    {"version", 0, nullptr, nullptr, set_flag, AT(version), "Show the version and exit"},

    {"filter", 0, "EXPR", "view " ROWS, set_text, AT(filter),
     "Only matching rows: 'encoding == indexed && wire_bytes > 10kB'"},
    {"sort", 0, "KEY", "view " ROWS, set_text, AT(sort),
     "Sort by a column, sizes largest first; KEY:asc or KEY:desc"},
    {"top", 0, "N", "report savings diff repack " ROWS, set_number, AT(top),
     "Only N rows: the largest, unless --sort is given"},
    {"group-by", 0, "KEY", ROWS, set_text, AT(group_by),
     "One row for each value, with a count and sums"},
    {"at", 0, "MOMENT", "view objects export", set_moment, 0,
     "After this packet, or at a time such as 5.2s; the end by default"},
    {"fail-on", 0, "CODE", GATED, mark_codes, AT(fail_on),
     "Also fail on this finding, or on every 'warning'", code_choice},
    {"allow", 0, "CODE", GATED " fuzz", mark_codes, AT(allowed), "Do not fail on this finding", code_choice},

    {"against", 0, "NEW", "view", set_text, AT(against), "Compare the input with this one"},
    {"spool", 0, "SIZE", "view", set_budget, AT(spool), "Keep this much live traffic on disk; 1GiB by default"},
    {"merge", 0, nullptr, "report", set_flag, AT(merge), "Add up JSON reports by path"},

    {"max-growth", 0, "AMOUNT", "diff", set_growth, 0, "Fail if an init or map grows by more: 5% or 20kB"},
    {"same-pixels", 0, nullptr, "diff", set_flag, AT(rules.same_pixels),
     "Fail on any sprite id added, removed or repainted"},
    {"same-labels", 0, nullptr, "diff", set_flag, AT(rules.same_labels), "Fail on any label added, removed or changed"},
    {"same-content", 0, nullptr, "diff", set_flag, AT(rules.same_content), "Fail on any difference between two maps"},
    {"ignore", 0, "GLOB", "view diff", add_text, AT(ignored), "Leave sprites with such labels out of the gates"},

    {"max-init", 0, "SIZE", "audit", set_budget, AT(max_init), "The most for one connection's init"},
    {"max-packet", 0, "SIZE", "audit", set_budget, AT(max_packet),
     "The most for one packet; 1MiB for Sprite v1 unless 'none'"},
    {"max-sprite", 0, "SIZE", "audit", set_budget, AT(max_sprite), "The most for one sprite definition"},
    {"max-rate", 0, "SIZE", "audit", set_budget, AT(max_rate), "The most server bytes in any second of play"},
    {"max-gap", 0, "TIME", "audit", set_seconds, AT(max_gap), "The longest silence of the server in play: 200ms"},
    {"budgets", 0, "FILE", "audit", set_text, AT(budgets_path), "Lines of such options, all judged in one pass"},
    {"require", 0, "EXPR", "audit", add_text, AT(required), "Every connection must have such a message"},
    {"deny", 0, "EXPR", "audit", add_text, AT(denied), "No connection may have such a message"},

    {"output", 'o', "FILE", "repack", set_text, AT(output), "Write the repacked init"},
    {"best", 0, nullptr, "repack", set_flag, AT(best), "Search longer for a smaller result"},
    {"all", 0, nullptr, "repack", set_flag, AT(all), "Also measure the sprites of play"},

    {"init", 0, "FILE", "export", set_text, AT(init_file), "A baseline: each endpoint's first complete init"},
    {"sprites", 0, "DIR", "export", set_text, AT(sprites_folder), "Each sprite as a PNG"},
    {"scene", 0, "FILE", "export", set_text, AT(scene_file), "What the client shows, as a PNG"},
    {"map", 0, "FILE", "export", set_text, AT(map_file), "The first map or world from above, as a PNG"},
    {"packets", 0, "DIR", "export", set_text, AT(packets_folder), "Each packet as a raw file"},

    {"out", 0, "DIR", "fuzz", set_text, AT(out_folder), "Write the mutants and manifest.jsonl"},
    {"exec", 0, "COMMAND", "fuzz", set_text, AT(exec), "Run a decoder on each; {} stands for the file"},
    {"pixels", 0, nullptr, "fuzz", set_flag, AT(pixels), "The decoder prints each sprite's CRC-32; compare them"},
    {"persistent", 0, nullptr, "fuzz", set_flag, AT(persistent), "The decoder reads a path a line, and answers ok or reject"},
    {"server", 0, "URL", "fuzz", set_text, AT(server), "Send a client's mutants to your running server"},
    {"remote", 0, nullptr, "fuzz", set_flag, AT(remote), "That server may be off the loopback"},
    {"count", 0, "N", "fuzz", set_number, AT(count), "How many mutants"},
    {"seed", 0, "N", "fuzz", set_number, AT(seed), "The same seed gives the same mutants"},
    {"from", 0, "SIDE", "fuzz", set_side, 0, "Mutate the packets of the server or the client", direction_choice},
    {"jobs", 0, "N", "fuzz", set_number, AT(jobs), "How many decoders run at once"},
    {"timeout", 0, "SECONDS", "fuzz", set_seconds, AT(timeout), "A decoder that takes longer hangs"},

    {"port", 0, "N", "serve", set_number, AT(port), "8080 by default, and 0 for any"},
    {"speed", 0, "FACTOR", "serve", set_speed, 0, "Of the recorded pace; 0 for no pauses"},
    {"listen", 0, "ADDRESS", "serve", set_text, AT(listen), "127.0.0.1 by default"},
    {"origin", 0, "URL", "serve", set_text, AT(origin), "Also let the pages of this site connect"},
    {},
};
/* clang-format on */

bool option_applies(const OptionSpec *spec, const Command *command)
{
    for (Bytes names = bytes_of_text(spec->commands ? spec->commands : command->name); names.size;)
        if (bytes_is(bytes_split(&names, ' '), command->name))
            return true;
    return false;
}

bool option_may_repeat(const OptionSpec *spec)
{
    return !spec->argument || spec->set == add_text || spec->set == add_header ||
           spec->set == mark_codes;
}

bool option_is_for_input(const OptionSpec *spec)
{
    return !spec->commands && spec->set != set_format;
}

bool option_chooses_connections(const OptionSpec *spec)
{
    return spec->set == set_audience || spec->set == set_path ||
           spec->member == AT(input.dissect.connection);
}
