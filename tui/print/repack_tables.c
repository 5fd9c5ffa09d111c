#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/print/grid.h"
#include "tui/print/repack_report.h"

enum {
    USUAL_ROWS = 12,
    LEAD_WIDTH = 7,
    LABEL_WIDTH = 28,
    BYTES_WIDTH = 12,
    SHARE_WIDTH = 7,
    LABEL_BYTES = 120,
};

typedef struct {
    Phrase lead; /* a sprite's id, or how many there are in a group */
    Bytes label;
    uint64_t old_bytes, new_bytes;
    const char *reason, *advice; /* or NULL */
    size_t place;
} Line;

typedef ARRAY(Line) Lines;

typedef struct {
    Buffer *out;
    bool markdown;
    size_t rows;
} Page;

static int64_t saved(const Line *line)
{
    return (int64_t)line->old_bytes - (int64_t)line->new_bytes;
}

static int by_saving(const void *left, const void *right)
{
    const Line *a = left, *b = right;
    return saved(a) != saved(b) ? ORDER(saved(b), saved(a)) : ORDER(a->place, b->place);
}

/* `text` is already safe for a terminal. */
static void add_words(const Page *page, const char *text)
{
    (page->markdown ? markdown_escape : buffer_add)(page->out, bytes_of_text(text));
}

static void add_row(const Page *page, const char *const cells[6], const char *reason)
{
    Buffer *out = page->out;
    if (page->markdown) {
        for (size_t i = 0; i <= 6; i++) {
            buffer_add_text(out, "| ");
            add_words(page, i < 6 ? cells[i] : reason ? reason : "");
            buffer_add_byte(out, ' ');
        }
        buffer_add_text(out, "|\n");
        return;
    }
    buffer_printf(out, "%*s  ", LEAD_WIDTH, cells[0]);
    add_left(out, bytes_of_text(cells[1]), LABEL_WIDTH);
    buffer_printf(out, "%*s%*s%*s%*s\n", BYTES_WIDTH, cells[2], BYTES_WIDTH, cells[3], BYTES_WIDTH,
                  cells[4], SHARE_WIDTH, cells[5]);
    if (!reason)
        return;
    buffer_fill(out, ' ', LEAD_WIDTH + 4);
    add_wrapped(out, bytes_of_text(reason), LEAD_WIDTH + 4, PAGE_WIDTH);
}

static void add_line(const Page *page, const Line *line)
{
    Buffer label = {0};
    text_escape(&label, bytes_head(line->label, LABEL_BYTES));
    const char *sign = saved(line) < 0 ? "-" : "";
    uint64_t size = (uint64_t)llabs(saved(line));
    Phrase old = format_count(line->old_bytes), new = format_count(line->new_bytes);
    Phrase bytes = phrase("%s%s", sign, format_count(size).text);
    Phrase share = phrase("%s%s", sign, format_share(size, line->old_bytes).text);
    add_row(page,
            (const char *[]){line->lead.text, buffer_text(&label), old.text, new.text, bytes.text,
                             share.text},
            line->reason);
    buffer_free(&label);
}

static void add_to(Line *sum, const Line *line)
{
    sum->old_bytes += line->old_bytes;
    sum->new_bytes += line->new_bytes;
}

/* `plain` is the bytes that are in no line. */
static void add_table(const Page *page, Lines *lines, const char *lead, uint64_t plain)
{
    SORT(*lines, by_saving);
    add_row(page, (const char *[]){lead, "label", "old", "new", "saved", "share"},
            page->markdown ? "why" : NULL);
    if (page->markdown)
        buffer_add_text(page->out, "| --: | --- | --: | --: | --: | --: | --- |\n");
    size_t shown = LESSER(lines->count, page->rows), hidden = lines->count - shown;
    Phrase name = phrase("%s other%s", format_count(hidden).text, plural(hidden));
    Line others = {.label = bytes_of_text(name.text)};
    Line rest = {.label = LITERAL("objects and layers"), .old_bytes = plain, .new_bytes = plain};
    Line total = {.label = LITERAL("total"), .old_bytes = plain, .new_bytes = plain};
    for (size_t i = 0; i < lines->count; i++) {
        add_to(&total, &lines->items[i]);
        if (i < shown)
            add_line(page, &lines->items[i]);
        else
            add_to(&others, &lines->items[i]);
    }
    if (hidden)
        add_line(page, &others);
    if (plain)
        add_line(page, &rest);
    add_line(page, &total);
}

static int by_new_size(const void *left, const void *right)
{
    const Line *a = left, *b = right;
    return a->new_bytes != b->new_bytes ? ORDER(b->new_bytes, a->new_bytes)
                                        : ORDER(a->place, b->place);
}

static void add_advice_line(const Page *page, const Line *line)
{
    Buffer text = {0};
    buffer_printf(&text, "%s %s (%s): %s", line->lead.text, text_quote(line->label).text,
                  format_size(line->new_bytes).text, line->advice);
    buffer_add_text(page->out, "- ");
    if (page->markdown) {
        markdown_escape(page->out, buffer_bytes(&text));
        buffer_add_byte(page->out, '\n');
    } else {
        add_wrapped(page->out, buffer_bytes(&text), 2, PAGE_WIDTH);
    }
    buffer_free(&text);
}

static void add_advice(const Page *page, Lines *lines)
{
    SORT(*lines, by_new_size);
    size_t count = 0, most = GREATER(page->rows / 2, 1);
    FOR_EACH (line, *lines) {
        if (!line->advice)
            continue;
        if (count == 0)
            buffer_printf(page->out, "\nA change of art could save more:\n%s",
                          page->markdown ? "\n" : "");
        if (count++ < most)
            add_advice_line(page, line);
    }
    if (count > most)
        buffer_printf(page->out, "- and %s more\n", format_count(count - most).text);
}

static void add_heading(const Page *page, const char *name, const Line *total, uint64_t sprites)
{
    buffer_add_text(page->out, page->markdown ? "### " : "");
    add_words(page, name);
    buffer_printf(page->out, ": %s could be %s (%s sprite%s)\n\n",
                  format_size(total->old_bytes).text, format_size(total->new_bytes).text,
                  format_count(sprites).text, plural(sprites));
}

static void add_init(const Page *page, const RepackedInit *init)
{
    Lines lines = {0};
    for (size_t i = 0; i < init->repack.count; i++) {
        const Sprite *old = init->old.sprites.items[i];
        const Repacked *new = &init->repack.sprites[i];
        PUSH(lines, (Line){phrase("%u", old->definition.id), old->definition.label, old->wire_bytes,
                           new->message.size, new->reason, new->advice, i});
    }
    Buffer scratch = {0};
    add_heading(page, endpoint_name(init->endpoint, &scratch),
                &(Line){.old_bytes = init->old_bytes, .new_bytes = init->new_bytes}, lines.count);
    add_table(page, &lines, "id", init->old_bytes - init->repack.old_bytes);
    add_advice(page, &lines);
    buffer_free(&scratch);
    free(lines.items);
}

static void add_play(const Page *page, const Play *play)
{
    Lines lines = {0};
    Line total = {0};
    uint64_t sprites = 0;
    for (size_t i = 0; i < play->groups.count; i++) {
        const PlayGroup *group = table_at(&play->groups, i);
        Bytes label =
            group->label ? bytes_of(group->label, group->label_size) : LITERAL("(further labels)");
        PUSH(lines, (Line){format_count(group->sprites), label, group->old_bytes, group->new_bytes,
                           .place = i});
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

void repack_add_tables(Buffer *out, const Savings *savings, const Options *options)
{
    Page page = {out, options->format == FORMAT_MARKDOWN, options->top ? options->top : USUAL_ROWS};
    FOR_EACH (init, savings->inits) {
        buffer_add_text(out, init == savings->inits.items ? "" : "\n");
        add_init(&page, init);
    }
    if (savings->play) {
        buffer_add_text(out, savings->inits.count ? "\n" : "");
        add_play(&page, savings->play);
    }
}
