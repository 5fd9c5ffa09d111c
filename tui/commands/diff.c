#include "analyzer/report/report_json.h"
#include "analyzer/words/units.h"
#include "tui/commands/init_input.h"
#include "tui/print/console.h"
#include "tui/print/diff_text.h"
#include "tui/print/map_diff_text.h"

enum {
    NAMED_ITEMS = 3,
};

typedef struct {
    const Options *options;
    InitInput old, new;
    Diff inits;
    MapDiff maps;
    bool has_maps;
    Verdict verdict;
    const char *doubt; /* why the differences in hand may be the recording's, or NULL */
} Comparison;

static bool is_gated(const Options *options)
{
    return options->max_growth.given || options->same_pixels || options->same_labels ||
           options->same_content;
}

/* A difference that the recording may have caused is not held against the sender. */
PRINTF_LIKE(2, 3) static void breach(Comparison *comparison, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    if (comparison->doubt)
        verdict_unseen(&comparison->verdict, "%s; but %s", buffer_text(&text), comparison->doubt);
    else
        verdict_fault(&comparison->verdict, "%s", buffer_text(&text));
    buffer_free(&text);
}

static bool grew(const DiffItem *item)
{
    return diff_item_growth(item) > 0;
}

static bool changes_pixels(const DiffItem *item)
{
    return (item->old || item->new) &&
           item->changes &
               (CHANGE_ADDED | CHANGE_REMOVED | CHANGE_MOVED | CHANGE_RESIZED | CHANGE_REPAINTED);
}

static bool changes_labels(const DiffItem *item)
{
    return item->changes_labels;
}

static const char *name_culprits(Buffer *out, const EndpointDiff *diff,
                                 bool (*is_culprit)(const DiffItem *item))
{
    size_t count = 0;
    out->size = 0;
    for (size_t i = 0; diff && i < diff->items.count; i++) {
        const DiffItem *item = &diff->items.items[i];
        if (item->ignored || !is_culprit(item) || count++ >= NAMED_ITEMS)
            continue;
        buffer_add_text(out, count == 1 ? ": " : "; ");
        diff_item_name(out, item);
        buffer_add_byte(out, ' ');
        diff_item_reason(out, item);
        if (diff_item_growth(item))
            buffer_printf(out, " (%s bytes)", format_signed(diff_item_growth(item)).text);
    }
    if (count > NAMED_ITEMS)
        buffer_printf(out, "; and %zu more", count - NAMED_ITEMS);
    return buffer_text(out);
}

static void gate_growth(Comparison *comparison, const char *name, uint64_t old_bytes,
                        int64_t growth, const EndpointDiff *diff)
{
    Growth limit = comparison->options->max_growth;
    bool over = limit.is_percent ? (double)growth * 100 > limit.amount * (double)old_bytes
                                 : (double)growth > limit.amount;
    if (!limit.given || !over)
        return;
    Buffer culprits = {0};
    Phrase allowed = limit.is_percent
                         ? phrase("%g%%", limit.amount)
                         : phrase("%s bytes", format_count((uint64_t)limit.amount).text);
    breach(comparison, "%s grew by %s bytes (%s), over --max-growth %s%s", name,
           format_count((uint64_t)growth).text, growth_in_percent(old_bytes, growth).text,
           allowed.text, name_culprits(&culprits, diff, grew));
    buffer_free(&culprits);
}

static void gate_endpoint(Comparison *comparison, const EndpointDiff *diff)
{
    const Options *options = comparison->options;
    Verdict *verdict = &comparison->verdict;
    Buffer scratch = {0}, culprits = {0};
    const char *name = endpoint_name(diff->new ? diff->new : diff->old, &scratch);
    if ((!diff->old || !diff->new) && is_gated(options))
        verdict_unseen(verdict, "%s is only in %s; record it on both sides, or choose with --path",
                       name, run_name(diff->old ? comparison->old.run : comparison->new.run));
    comparison->doubt = NULL;
    if (diff->compared &&
        (endpoint_may_be_late(diff->old, &run_outcome(comparison->old.run)->balance) ||
         endpoint_may_be_late(diff->new, &run_outcome(comparison->new.run)->balance)))
        comparison->doubt =
            "an earlier connection was not all read, so this may be a late joiner's init";
    if (diff->compared)
        gate_growth(comparison, name, diff->old_bytes,
                    (int64_t)diff->new_bytes - (int64_t)diff->old_bytes - diff->ignored_growth,
                    diff);
    if (diff->unproven)
        verdict_unseen(verdict,
                       "%s has %s sprite%s whose pixels were not compared: there are too many for "
                       "the size of the inputs",
                       name, format_count(diff->unproven).text, plural(diff->unproven));
    if (options->same_pixels && diff->added + diff->removed + diff->pixels_changed)
        breach(comparison, "%s breaks --same-pixels%s", name,
               name_culprits(&culprits, diff, changes_pixels));
    if (options->same_labels && diff->relabelled)
        breach(comparison, "%s breaks --same-labels%s", name,
               name_culprits(&culprits, diff, changes_labels));
    buffer_free(&scratch);
    buffer_free(&culprits);
}

static void note_other_maps(Comparison *comparison, const InitInput *input)
{
    Buffer text = {0};
    buffer_printf(
        &text,
        "%s has different maps, and only the first is compared; choose with --path or --conn",
        run_name(input->run));
    if (input->inits.world.has_others && is_gated(comparison->options))
        verdict_unseen(&comparison->verdict, "%s", buffer_text(&text));
    else if (input->inits.world.has_others)
        say("%s", buffer_text(&text));
    buffer_free(&text);
}

static const char *doubt_about_maps(const Comparison *comparison)
{
    const MapDiff *maps = &comparison->maps;
    if (run_outcome(comparison->old.run)->missing || run_outcome(comparison->new.run)->missing)
        return "what is missing may be another map, or more of this one";
    uint64_t late = world_late_blocks(&comparison->old.inits.world, maps->new) +
                    world_late_blocks(&comparison->new.inits.world, maps->old);
    if (late && late == map_diff_total(maps))
        return "all are in chunks that came later on one side, which the other may have stopped "
               "short of";
    return NULL;
}

static void gate_maps(Comparison *comparison)
{
    const MapDiff *maps = &comparison->maps;
    uint64_t differences = map_diff_total(maps);
    bool gated_as_init = comparison->inits.endpoints.count && maps->new->format == &format_wire;
    comparison->doubt = doubt_about_maps(comparison);
    if (maps->old->over_limit || maps->new->over_limit) {
        verdict_unseen(&comparison->verdict,
                       "a map is past a limit, and only part of it is compared");
        comparison->doubt = "that may be for the limit";
    }
    if (!gated_as_init)
        gate_growth(comparison, "the map", maps->old->wire_bytes,
                    (int64_t)maps->new->wire_bytes - (int64_t)maps->old->wire_bytes, NULL);
    if (comparison->options->same_content && differences)
        breach(comparison, "the maps break --same-content with %s difference%s",
               format_count(differences).text, plural(differences));
    if (!gated_as_init || comparison->options->same_content) {
        note_other_maps(comparison, &comparison->old);
        note_other_maps(comparison, &comparison->new);
    }
}

/* A gate with nothing to look at has not passed. */
static void gate_all(Comparison *comparison)
{
    const Options *options = comparison->options;
    Verdict *verdict = &comparison->verdict;
    bool has_sprites = false;
    init_input_judge(&comparison->old, options, verdict);
    init_input_judge(&comparison->new, options, verdict);
    FOR_EACH (diff, comparison->inits.endpoints) {
        gate_endpoint(comparison, diff);
        has_sprites |= diff->compared && diff->new->protocol->has_sprites;
    }
    if (comparison->has_maps)
        gate_maps(comparison);
    else if (options->same_content)
        verdict_unseen(verdict, "--same-content needs a map on both sides");
    if ((options->same_pixels || options->same_labels) && !has_sprites)
        verdict_unseen(verdict,
                       "--same-pixels and --same-labels need an init with sprites on both sides");
    if (verdict->unseen_count == 0 && !comparison->has_maps &&
        (!comparison->old.inits.endpoints.count || !comparison->new.inits.endpoints.count))
        verdict_unseen(verdict,
                       "one side has an init and the other only a map, so nothing was compared");
}

static void print_json(const Comparison *comparison)
{
    JsonWriter json = {.out = console_out(), .indented_depth = 4};
    json_open(&json, NULL, '{');
    json_put_count(&json, "schema", REPORT_SCHEMA);
    json_open(&json, "endpoints", '[');
    FOR_EACH (diff, comparison->inits.endpoints)
        put_endpoint_diff(&json, diff);
    json_close(&json, ']');
    json.indented_depth = 2;
    if (comparison->has_maps)
        put_map_diff_json(&json, &comparison->maps);
    verdict_put_json(&comparison->verdict, &json);
    json_close(&json, '}');
    buffer_add_byte(json.out, '\n');
}

static void print_text(const Comparison *comparison)
{
    const Options *options = comparison->options;
    Buffer *out = console_out();
    FOR_EACH (diff, comparison->inits.endpoints) {
        buffer_add_text(out, diff == comparison->inits.endpoints.items ? "" : "\n");
        add_endpoint_diff(out, options->format, diff, options->top);
    }
    if (comparison->has_maps) {
        buffer_add_text(out, comparison->inits.endpoints.count ? "\n" : "");
        (options->format == FORMAT_MARKDOWN ? add_map_diff_markdown
                                            : add_map_diff_text)(out, &comparison->maps);
    }
    if (is_gated(options) || verdict_exit(&comparison->verdict) != EXIT_FINE)
        verdict_print(&comparison->verdict, options->format);
}

static Exit compare(Comparison *comparison)
{
    const Options *options = comparison->options;
    Inits *old = &comparison->old.inits, *new = &comparison->new.inits;
    Error error;
    comparison->has_maps = old->world.first && new->world.first;
    if (comparison->has_maps &&
        !map_diff(world_map(&old->world), world_map(&new->world), &comparison->maps, &error))
        return refuse(&error);

    if (!comparison->has_maps || (old->endpoints.count && new->endpoints.count))
        comparison->inits =
            diff_inits(old, new, options->ignored.items, options->ignored.count, (Brake){0});
    gate_all(comparison);
    (options->format == FORMAT_JSON ? print_json : print_text)(comparison);
    diff_free(&comparison->inits);
    if (comparison->has_maps)
        map_diff_free(&comparison->maps);
    return verdict_exit(&comparison->verdict);
}

/* An interface is the new side, and -w records that side. */
Exit command_diff(const Options *options)
{
    InputOptions old = options->input, new = options->input;
    old.name_count = 1;
    old.interface = old.write_path = NULL;
    new.names++;
    new.name_count--;
    Comparison comparison = {.options = options};
    Exit exit = EXIT_UNUSABLE;
    if (init_input_read(&comparison.old, &old)) {
        if (init_input_read(&comparison.new, &new))
            exit = compare(&comparison);
        init_input_free(&comparison.new);
    }
    init_input_free(&comparison.old);
    verdict_free(&comparison.verdict);
    return exit;
}
