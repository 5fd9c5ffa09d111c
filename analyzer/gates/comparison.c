#include "analyzer/gates/comparison.h"

#include "analyzer/words/units.h"

enum {
    NAMED_ITEMS = 3,
};

bool comparison_is_gated(const Comparison *comparison)
{
    const GateRules *rules = comparison->rules;
    return rules->max_growth.given || rules->same_pixels || rules->same_labels ||
           rules->same_content;
}

/* A difference that the recording may have caused is not held against the sender. */
[[gnu::format(printf, 2, 3)]]
static void breach(Comparison *comparison, const char *format, ...)
{
    Buffer text = {};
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

static const char *list_culprits(Buffer *out, const EndpointDiff *diff,
                                 bool (*is_culprit)(const DiffItem *item))
{
    size_t count = 0;
    out->size = 0;
    if (!diff)
        return "";
    FOR_EACH (item, *(diff->fields.count ? &diff->fields : &diff->items)) {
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
    Growth limit = comparison->rules->max_growth;
    bool over = limit.is_percent ? (double)growth * 100 > limit.amount * (double)old_bytes
                                 : (double)growth > limit.amount;
    if (!limit.given || !over)
        return;
    Buffer culprits = {};
    Phrase allowed = limit.is_percent
                         ? phrase("%g%%", limit.amount)
                         : phrase("%s bytes", format_count((uint64_t)limit.amount).text);
    breach(comparison, "%s grew by %s bytes (%s), over --max-growth %s%s", name,
           format_count((uint64_t)growth).text, growth_in_percent(old_bytes, growth).text,
           allowed.text, list_culprits(&culprits, diff, grew));
    buffer_free(&culprits);
}

static void gate_pair(Comparison *comparison, const EndpointDiff *diff, const char *name)
{
    const GateRules *rules = comparison->rules;
    comparison->doubt = nullptr;
    if (endpoint_may_be_late(diff->old, &run_outcome(comparison->old.run)->balance) ||
        endpoint_may_be_late(diff->new, &run_outcome(comparison->new.run)->balance))
        comparison->doubt =
            "an earlier connection was not all read, so this may be a late joiner's init";
    int64_t growth = (int64_t)diff->new_bytes - (int64_t)diff->old_bytes - diff->ignored_growth;
    gate_growth(comparison, name, diff->old_bytes, growth, diff);
    if (diff->unproven)
        verdict_unseen(&comparison->verdict,
                       "%s has %s sprite%s whose pixels were not compared: there are too many for "
                       "the size of the inputs",
                       name, format_count(diff->unproven).text, plural(diff->unproven));
    Buffer culprits = {};
    if (rules->same_pixels && diff->added + diff->removed + diff->pixels_changed)
        breach(comparison, "%s breaks --same-pixels%s", name,
               list_culprits(&culprits, diff, changes_pixels));
    if (rules->same_labels && diff->relabelled)
        breach(comparison, "%s breaks --same-labels%s", name,
               list_culprits(&culprits, diff, changes_labels));
    buffer_free(&culprits);
}

static void gate_endpoint(Comparison *comparison, const EndpointDiff *diff)
{
    Buffer scratch = {};
    const char *name = endpoint_name(diff->new ? diff->new : diff->old, &scratch);
    bool on_both_sides = diff->old && diff->new;
    if (on_both_sides && diff->compared)
        gate_pair(comparison, diff, name);
    else if (!on_both_sides && comparison_is_gated(comparison))
        verdict_unseen(&comparison->verdict,
                       "%s is only in %s; record it on both sides, or choose with --path", name,
                       run_name(diff->old ? comparison->old.run : comparison->new.run));
    buffer_free(&scratch);
}

static void note_other_maps(Comparison *comparison, const InitInput *input)
{
    if (!input->inits.world.has_others)
        return;
    Buffer text = {};
    buffer_printf(
        &text,
        "%s has different maps, and only the first is compared; choose with --path or --conn",
        run_name(input->run));
    if (comparison_is_gated(comparison))
        verdict_unseen(&comparison->verdict, "%s", buffer_text(&text));
    else
        PUSH(comparison->remarks, memory_copy(buffer_bytes(&text)));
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
    return nullptr;
}

static void gate_maps(Comparison *comparison)
{
    const MapDiff *maps = &comparison->maps;
    uint64_t differences = map_diff_total(maps);
    bool gated_as_init = comparison->inits.endpoints.count && maps->new->format->comes_in_packets;
    comparison->doubt = doubt_about_maps(comparison);
    if (maps->old->over_limit || maps->new->over_limit) {
        verdict_unseen(&comparison->verdict,
                       "a map is past a limit, and only part of it is compared");
        comparison->doubt = "that may be for the limit";
    }
    if (!gated_as_init)
        gate_growth(comparison, "the map", maps->old->wire_bytes,
                    (int64_t)maps->new->wire_bytes - (int64_t)maps->old->wire_bytes, nullptr);
    if (comparison->rules->same_content && differences)
        breach(comparison, "the maps break --same-content with %s difference%s",
               format_count(differences).text, plural(differences));
    if (!gated_as_init || comparison->rules->same_content) {
        note_other_maps(comparison, &comparison->old);
        note_other_maps(comparison, &comparison->new);
    }
}

/* A gate with nothing to look at has not passed. */
static void gate_all(Comparison *comparison)
{
    const GateRules *rules = comparison->rules;
    Verdict *verdict = &comparison->verdict;
    bool has_sprites = false;
    init_input_judge(&comparison->old, rules, verdict);
    init_input_judge(&comparison->new, rules, verdict);
    FOR_EACH (diff, comparison->inits.endpoints) {
        gate_endpoint(comparison, diff);
        has_sprites |= diff->compared && diff->new && diff->new->protocol->has_sprites;
    }
    if (comparison->has_maps)
        gate_maps(comparison);
    else if (rules->same_content)
        verdict_unseen(verdict, "--same-content needs a map on both sides");
    if ((rules->same_pixels || rules->same_labels) && !has_sprites)
        verdict_unseen(verdict,
                       "--same-pixels and --same-labels need an init with sprites on both sides");
    if (verdict->unseen_count == 0 && !comparison->has_maps &&
        (!comparison->old.inits.endpoints.count || !comparison->new.inits.endpoints.count))
        verdict_unseen(verdict,
                       "one side has an init and the other only a map, so nothing was compared");
}

bool comparison_run(Comparison *comparison, const Strings *ignored, Error *error)
{
    Inits *old = &comparison->old.inits, *new = &comparison->new.inits;
    comparison->has_maps = old->world.first && new->world.first;
    if (comparison->has_maps &&
        !map_diff(world_map(&old->world), world_map(&new->world), &comparison->maps, error))
        return false;
    if (!comparison->has_maps || (old->endpoints.count && new->endpoints.count))
        comparison->inits = diff_inits(old, new, ignored->items, ignored->count, (Brake){});
    gate_all(comparison);
    return true;
}

void comparison_free(Comparison *comparison)
{
    diff_free(&comparison->inits);
    map_diff_free(&comparison->maps);
    init_input_free(&comparison->old);
    init_input_free(&comparison->new);
    verdict_free(&comparison->verdict);
    FOR_EACH (remark, comparison->remarks)
        free(*remark);
    free(comparison->remarks.items);
}
