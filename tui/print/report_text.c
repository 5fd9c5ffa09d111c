#include "tui/print/report_text.h"

#include "analyzer/words/units.h"
#include "dissect/records/protocol.h"
#include "tui/print/grid.h"

enum {
    SCREEN_PATHS = 5,
    SCREEN_TYPES = 4,
    SCREEN_LABELS = 5,
    SCREEN_SPRITES = 5,
    SCREEN_FINDINGS = 8,
};

/* A row that says "1 more" would take the room of that one. */
static size_t rows_to_show(size_t count, size_t top, size_t otherwise)
{
    size_t most = top ? top : otherwise;
    return count == most + 1 && !top ? count : LESSER(count, most);
}

void add_headline(Buffer *out, Format format, const char *name, Phrase span, const Summary *summary)
{
    uint64_t bytes = 0, sent = 0, connections = 0;
    FOR_EACH (path, summary->paths) {
        bytes += path_bytes(path);
        sent += path_sent_bytes(path);
        connections += path->connections;
    }
    Phrase size = format_size(sent);
    if (sent != bytes)
        size = phrase("%s as sent (%s inflated)", format_size(sent).text, format_size(bytes).text);
    add_sentence(out, format, false, "%s: %s%s on %s connection%s; %s", name, size.text, span.text,
                 format_count(connections).text, plural(connections),
                 findings_in_words(summary->findings).text);
}

static Cost cost_of_path(const PathSummary *path)
{
    return (Cost){path->connections, path_bytes(path), path_sent_bytes(path)};
}

static Phrase init_range(const PathSummary *path)
{
    Phrase smallest = format_size(path->smallest_init), largest = format_size(path->largest_init);
    if (!path->complete_inits)
        return phrase("%s", path->incomplete_inits ? "not whole" : "");
    if (strcmp(smallest.text, largest.text) == 0)
        return smallest;
    char *unit = strchr(smallest.text, ' ');
    if (strcmp(unit, strchr(largest.text, ' ')) == 0)
        *unit = 0;
    return phrase("%s-%s", smallest.text, largest.text);
}

void add_paths_table(Buffer *out, Format format, const Summary *summary, size_t top)
{
    Cost all = {}, rest = {};
    FOR_EACH (path, summary->paths)
        cost_add(&all, cost_of_path(path));
    bool differ = all.bytes != all.sent_bytes;
    Grid grid = grid_with_sizes("flrr", "PATH|PROTOCOL|CONNS|INIT", differ);
    size_t shown = rows_to_show(summary->paths.count, top, SCREEN_PATHS);
    for (size_t i = 0; i < shown; i++) {
        const PathSummary *path = &summary->paths.items[i];
        grid_cell(&grid, "%s%s", path->path ? path->path : "-",
                  path->sprites_off ? " (sprites off)" : "");
        grid_cell(&grid, "%s", path->protocol);
        grid_count(&grid, path->connections);
        grid_cell(&grid, "%s", init_range(path).text);
        grid_sizes(&grid, cost_of_path(path), all.sent_bytes, differ);
    }
    for (size_t i = shown; i < summary->paths.count; i++)
        cost_add(&rest, cost_of_path(&summary->paths.items[i]));
    if (rest.count) {
        grid_cell(&grid, "%zu more", summary->paths.count - shown);
        grid_bytes(&grid, NO_BYTES);
        grid_count(&grid, rest.count);
        grid_bytes(&grid, NO_BYTES);
        grid_sizes(&grid, rest, all.sent_bytes, differ);
    }
    grid_finish(&grid, out, format);
}

static void add_tally_cells(Grid *grid, Tally tally, uint64_t all)
{
    grid_count(grid, tally.count);
    grid_size(grid, tally.bytes);
    grid_share(grid, tally.bytes, all);
}

/* In bytes a second, as sent, on one connection. */
static double rate_of(Cost cost)
{
    return cost.play_time ? (double)cost.play_bytes * SECOND / (double)cost.play_time : 0;
}

static void add_kind_cells(Grid *grid, Cost cost, double rate, const PathSummary *total,
                           bool has_rates)
{
    uint64_t packets =
        total->traffic[FROM_SERVER].sent_bytes + total->traffic[FROM_CLIENT].sent_bytes;
    grid_count(grid, cost.count);
    if (has_rates)
        grid_rate(grid, rate);
    grid_sizes(grid, cost, GREATER(tallies_total(&total->messages).sent_bytes, packets),
               total->compression);
}

void add_types_table(Buffer *out, Format format, const PathSummary *total, size_t top)
{
    KindCosts kinds = kind_costs_rank(&total->messages, &total->names);
    bool has_rates = rate_of(tallies_total(&total->messages)) > 0;
    Phrase titles = phrase("MESSAGE %s|COUNT%s", total->names.count ? "NAME" : "TYPE",
                           has_rates ? "|IN PLAY" : "");
    Grid grid = grid_with_sizes(has_rates ? "frr" : "fr", titles.text, total->compression);
    size_t shown = rows_to_show(kinds.count, top, SCREEN_TYPES);
    for (size_t i = 0; i < shown; i++) {
        grid_bytes(&grid, kinds.items[i].name);
        add_kind_cells(&grid, kinds.items[i].cost, rate_of(kinds.items[i].cost), total, has_rates);
    }
    Cost rest = {};
    double rest_rate = 0;
    for (size_t i = shown; i < kinds.count; i++) {
        cost_add(&rest, kinds.items[i].cost);
        rest_rate += rate_of(kinds.items[i].cost);
    }
    if (rest.count) {
        grid_cell(&grid, "%zu more", kinds.count - shown);
        add_kind_cells(&grid, rest, rest_rate, total, has_rates);
    }
    grid_finish(&grid, out, format);
    if (total->compression && kinds.count) {
        buffer_add_text(out, format == FORMAT_MARKDOWN ? "\n" : "");
        add_sentence(out, format, false, "As sent is after %s.",
                     compression_name(total->compression));
    }
    free(kinds.items);
}

void add_encodings_table(Buffer *out, Format format, const Summary *summary)
{
    Grid grid = grid_new("lrrrrl", "ENCODING|SPRITES|AS RGBA|RATIO|BYTES|SHARE");
    uint64_t all = 0;
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++)
        all += summary->encodings[encoding].wire_bytes;
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++) {
        const EncodingTotal *total = &summary->encodings[encoding];
        if (total->count == 0 || total->wire_bytes == 0)
            continue;
        bool has_pixels = encoding != ENCODING_PIXEL_FREE;
        grid_cell(&grid, "%s", encoding_name(encoding));
        grid_count(&grid, total->count);
        grid_cell(&grid, "%s", has_pixels ? format_size(total->raw_bytes).text : "");
        grid_cell(&grid, "%s",
                  has_pixels
                      ? format_ratio((double)total->raw_bytes / (double)total->wire_bytes).text
                      : "");
        grid_size(&grid, total->wire_bytes);
        grid_share(&grid, total->wire_bytes, all);
    }
    grid_finish(&grid, out, format);
}

void add_labels_table(Buffer *out, Format format, const Totals *totals, uint64_t all_bytes,
                      size_t top)
{
    size_t most = LESSER(top ? top : SCREEN_LABELS, totals->labels.count);
    const LabelCost **ranked = memory_zeroed(most, sizeof *ranked);
    size_t count = totals_rank_labels(totals, ranked, most);
    Grid grid = grid_new("frrrl", "COSTLIEST LABELS|SPRITES|OBJECTS|BYTES|SHARE");
    LabelFamily family = totals_largest_family(totals);
    /* Worth a row only where no single label tells the story. */
    if (count && family.bytes > label_cost_bytes(ranked[0]) * 3 / 2) {
        grid_cell(&grid, "all %s labels %s", format_count(family.labels).text,
                  text_quote(bytes_of_text(phrase("%.*s *", PRINT_BYTES(family.word)).text)).text);
        grid_count(&grid, family.sprites);
        grid_bytes(&grid, NO_BYTES);
        grid_size(&grid, family.bytes);
        grid_share(&grid, family.bytes, all_bytes);
    }
    for (size_t i = 0; i < count; i++) {
        grid_bytes(&grid, bytes_of(ranked[i]->label, ranked[i]->label_size));
        grid_count(&grid, ranked[i]->sprites.count);
        add_tally_cells(&grid, (Tally){ranked[i]->objects.count, label_cost_bytes(ranked[i])},
                        all_bytes);
    }
    grid_finish(&grid, out, format);
    free(ranked);
}

void add_waste_table(Buffer *out, Format format, const PathSummary *total)
{
    const struct {
        const char *name;
        uint64_t bytes;
    } rows[] = {
        {"sprites sent again, unchanged", total->waste.resent_sprite_bytes},
        {"objects placed again, unchanged", total->waste.unchanged_object_bytes},
        {"objects cleared and rebuilt, unchanged", total->waste.rebuilt_object_bytes},
    };
    Grid grid = grid_new("frl", "WASTE|BYTES|SHARE");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (rows[i].bytes == 0)
            continue;
        grid_cell(&grid, "%s", rows[i].name);
        grid_size(&grid, rows[i].bytes);
        grid_share(&grid, rows[i].bytes, path_bytes(total));
    }
    grid_finish(&grid, out, format);
}

void add_unread_table(Buffer *out, Format format, const Summary *summary)
{
    Grid grid = grid_new("frr", "NOT READ|BYTES|THE GAME'S");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const Unread *all = &summary->unread[cause], *game = &summary->missing[cause];
        if (all->bytes == 0 && game->count == 0)
            continue;
        grid_cell(&grid, "%s", cause_in_words(cause));
        grid_cell(&grid, "%s", all->bytes ? format_size(all->bytes).text : "unknown");
        if (game->bytes)
            grid_size(&grid, game->bytes);
        else
            grid_cell(&grid, "%s", game->count ? "yes" : "");
    }
    grid_finish(&grid, out, format);
}

void add_largest_table(Buffer *out, Format format, const Totals *totals, size_t top)
{
    Grid grid = grid_new("frrlrrr", "LARGEST SPRITES|ID|SIZE|ENCODING|RATIO|BYTES|SENT");
    for (size_t i = 0; i < LESSER(totals->largest_count, top ? top : SCREEN_SPRITES); i++) {
        const LargeSprite *large = &totals->largest[i];
        const SpriteDefinition *sprite = &large->definition;
        grid_bytes(&grid, sprite->label);
        grid_cell(&grid, "%u", sprite->id);
        grid_cell(&grid, "%ux%u", sprite->width, sprite->height);
        grid_cell(&grid, "%s", encoding_name(sprite->encoding));
        grid_cell(&grid, "%s",
                  sprite->encoding == ENCODING_PIXEL_FREE
                      ? ""
                      : format_ratio((double)sprite_raw_bytes(sprite) / large->wire_bytes).text);
        grid_size(&grid, large->wire_bytes);
        grid_count(&grid, large->times);
    }
    grid_finish(&grid, out, format);
}

void add_findings_list(Buffer *out, Format format, FindingGroups *findings, size_t top)
{
    size_t count = findings->groups.count, shown = rows_to_show(count, top, SCREEN_FINDINGS);
    if (count)
        buffer_add_text(out, format == FORMAT_MARKDOWN ? "\n**Findings**\n\n" : "\nFINDINGS\n");
    finding_groups_sort(findings);
    Buffer line = {};
    for (size_t i = 0; i < shown; i++, line.size = 0) {
        finding_group_describe(&line, table_at(&findings->groups, i));
        add_sentence(out, format, true, "%s", buffer_text(&line));
    }
    if (shown < count)
        add_sentence(out, format, true, "%zu more; 'spritecap validate' lists them all",
                     count - shown);
    buffer_free(&line);
}
