#include "analyzer/words/units.h"
#include "tui/print/grid.h"
#include "tui/print/repack_report.h"

enum {
    USUAL_ROWS = 12,
    LABEL_BYTES = 120,
};

typedef struct {
    Phrase lead; /* a sprite's id, or how many there are in a group */
    Bytes label;
    uint64_t old_bytes, new_bytes;
    const char *reason, *advice; /* or null */
    size_t place;
} SavingRow;

typedef ARRAY(SavingRow) SavingRows;

typedef struct {
    Buffer *out;
    Format format;
    size_t rows;
} TableOutput;

static int64_t saved(const SavingRow *line)
{
    return (int64_t)line->old_bytes - (int64_t)line->new_bytes;
}

static int by_saving(const void *left, const void *right)
{
    const SavingRow *a = left, *b = right;
    return saved(a) != saved(b) ? ORDER(saved(b), saved(a)) : ORDER(a->place, b->place);
}

static void add_line(Grid *grid, const SavingRow *line)
{
    const char *sign = saved(line) < 0 ? "-" : "";
    uint64_t size = (uint64_t)llabs(saved(line));
    grid_cell(grid, "%s", line->lead.text);
    grid_bytes(grid, bytes_head(line->label, LABEL_BYTES));
    grid_count(grid, line->old_bytes);
    grid_count(grid, line->new_bytes);
    grid_cell(grid, "%s%s", sign, format_count(size).text);
    grid_cell(grid, "%s%s", sign, format_share(size, line->old_bytes).text);
    grid_cell(grid, "%s", line->reason ? line->reason : "");
}

static void add_to(SavingRow *sum, const SavingRow *line)
{
    sum->old_bytes += line->old_bytes;
    sum->new_bytes += line->new_bytes;
}

/* `plain` is the bytes that are in no line. */
static void add_table(const TableOutput *page, SavingRows *lines, const char *lead, uint64_t plain)
{
    SORT(*lines, by_saving);
    static const GridColumn layout[] = {{0, 7},  {2, 28}, {0, 12}, {0, 12},
                                        {0, 12}, {0, 7},  {11, 0}};
    Grid grid = grid_new("rlrrrrn", phrase("%s|label|old|new|saved|share|why", lead).text);
    grid.layout = layout;
    size_t shown = LESSER(lines->count, page->rows), hidden = lines->count - shown;
    Phrase name = phrase("%s other%s", format_count(hidden).text, plural(hidden));
    SavingRow others = {.label = bytes_of_text(name.text)};
    SavingRow rest = {
        .label = LITERAL("objects and layers"), .old_bytes = plain, .new_bytes = plain};
    SavingRow total = {.label = LITERAL("total"), .old_bytes = plain, .new_bytes = plain};
    for (size_t i = 0; i < lines->count; i++) {
        add_to(&total, &lines->items[i]);
        if (i < shown)
            add_line(&grid, &lines->items[i]);
        else
            add_to(&others, &lines->items[i]);
    }
    if (hidden)
        add_line(&grid, &others);
    if (plain)
        add_line(&grid, &rest);
    add_line(&grid, &total);
    grid_finish(&grid, page->out, page->format);
}

static int by_new_size(const void *left, const void *right)
{
    const SavingRow *a = left, *b = right;
    return a->new_bytes != b->new_bytes ? ORDER(b->new_bytes, a->new_bytes)
                                        : ORDER(a->place, b->place);
}

static void add_advice_line(const TableOutput *page, const SavingRow *line)
{
    add_sentence(page->out, page->format, true, "%s %s (%s): %s", line->lead.text,
                 text_quote(line->label).text, format_size(line->new_bytes).text, line->advice);
}

static void add_advice(const TableOutput *page, SavingRows *lines)
{
    SORT(*lines, by_new_size);
    size_t count = 0, most = GREATER(page->rows / 2, 1);
    FOR_EACH (line, *lines) {
        if (!line->advice)
            continue;
        if (count == 0)
            buffer_printf(page->out, "\nA change of art could save more:\n%s",
                          page->format == FORMAT_MARKDOWN ? "\n" : "");
        if (count++ < most)
            add_advice_line(page, line);
    }
    if (count > most)
        buffer_printf(page->out, "- and %s more\n", format_count(count - most).text);
}

static void add_heading(const TableOutput *page, const char *name, const SavingRow *total,
                        uint64_t sprites)
{
    if (page->format == FORMAT_MARKDOWN) {
        buffer_add_text(page->out, "### ");
        markdown_escape(page->out, bytes_of_text(name));
    } else {
        buffer_add_text(page->out, name);
    }
    buffer_printf(page->out, ": %s could be %s (%s sprite%s)\n", format_size(total->old_bytes).text,
                  format_size(total->new_bytes).text, format_count(sprites).text, plural(sprites));
}

static void add_init(const TableOutput *page, const RepackedInit *init)
{
    SavingRows lines = {};
    for (size_t i = 0; i < init->repack.count; i++) {
        const Sprite *old = init->old.sprites.items[i];
        const Repacked *new = &init->repack.sprites[i];
        PUSH(lines, (SavingRow){phrase("%u", old->definition.id), old->definition.label,
                                old->wire_bytes, new->message.size, new->reason, new->advice, i});
    }
    Buffer scratch = {};
    add_heading(page, endpoint_name(init->endpoint, &scratch),
                &(SavingRow){.old_bytes = init->old_bytes, .new_bytes = init->new_bytes},
                lines.count);
    if (init->zlib_bytes != init->new_bytes)
        add_sentence(page->out, page->format, false,
                     "That needs libdeflate at level 10 to 12; zlib's default level gives %s.",
                     format_size(init->zlib_bytes).text);
    add_table(page, &lines, "id", init->old_bytes - init->repack.old_bytes);
    add_advice(page, &lines);
    buffer_free(&scratch);
    free(lines.items);
}

static void add_play(const TableOutput *page, const Play *play)
{
    SavingRows lines = {};
    SavingRow total = {};
    uint64_t sprites = 0;
    for (size_t i = 0; i < play->groups.count; i++) {
        const PlayGroup *group = table_at(&play->groups, i);
        Bytes label = play_group_label(group);
        PUSH(lines, (SavingRow){format_count(group->sprites), label, group->old_bytes,
                                group->new_bytes, .place = i});
        add_to(&total, &LAST(lines));
        sprites += group->sprites;
    }
    if (sprites) {
        add_heading(page, "Play, all connections, without new swaps", &total, sprites);
        add_table(page, &lines, "sprites", 0);
    } else {
        buffer_add_text(page->out, "No sprites were seen in play.\n");
    }
    free(lines.items);
}

void repack_add_tables(Buffer *out, const RepackResults *results, const Options *options)
{
    TableOutput page = {out, options->format, options->top ? options->top : USUAL_ROWS};
    FOR_EACH (init, results->inits) {
        buffer_add_text(out, init == results->inits.items ? "" : "\n");
        add_init(&page, init);
    }
    if (results->play) {
        buffer_add_text(out, results->inits.count ? "\n" : "");
        add_play(&page, results->play);
    }
}
