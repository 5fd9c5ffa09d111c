/* Where the bytes and the time go. */
#include "analyzer/report/summary.h"
#include "analyzer/words/units.h"
#include "analyzer/words/width.h"
#include "tui/screens/page.h"
#include "tui/screens/screens.h"

enum {
    NAME_WIDTH = 24,
    NUMBERS_WIDTH = 32,
    MOST_BAR_WIDTH = 60,
    LISTED = 10,
    CHART_HEIGHT = 6,
    AXIS_WIDTH = 13,
    MOST_CHART_WIDTH = 240,
};

typedef struct {
    Page *page;
    int width;
    Buffer text;
} SizesPage;

static void add_cells(SizesPage *writer, Style style, Bytes name, const char *const numbers[3])
{
    Buffer escaped = {};
    text_escape(&escaped, name);
    writer->text.size = 0;
    add_left(&writer->text, buffer_bytes(&escaped), NAME_WIDTH);
    buffer_printf(&writer->text, " %11s %9s %8s ", numbers[0], numbers[1], numbers[2]);
    page_add(writer->page, style, buffer_bytes(&writer->text));
    buffer_free(&escaped);
}

static void add_header(SizesPage *writer, const char *title, const char *first, const char *last)
{
    page_add(writer->page, STYLE_PLAIN, NO_BYTES);
    add_cells(writer, STYLE_HEADING, bytes_of_text(title), (const char *[]){first, "bytes", last});
}

static void add_row(SizesPage *writer, Bytes name, Phrase first, uint64_t bytes, Phrase last,
                    uint64_t part, uint64_t all)
{
    add_cells(writer, STYLE_PLAIN, name,
              (const char *[]){first.text, format_size(bytes).text, last.text});
    int room = GREATER(writer->width - NAME_WIDTH - NUMBERS_WIDTH - 1, 0);
    writer->text.size = 0;
    add_bar(&writer->text, part, all, (size_t)LESSER(room, MOST_BAR_WIDTH));
    page_add_graphic(writer->page, buffer_bytes(&writer->text));
}

static void add_share(SizesPage *writer, Bytes name, Tally tally, uint64_t all)
{
    add_row(writer, name, format_count(tally.count), tally.bytes, format_share(tally.bytes, all),
            tally.bytes, all);
}

/* Returns the bytes of all messages. */
static uint64_t add_types(SizesPage *writer, const Store *store)
{
    PathSummary total = {};
    FOR_EACH (stored, store->connections)
        if (*stored)
            path_summary_add_messages(&total, (*stored)->connection);
    Cost all = tallies_total(&total.messages);
    KindCosts kinds = kind_costs_rank(&total.messages, &total.names);
    page_add(writer->page, STYLE_PLAIN, NO_BYTES);
    add_cells(writer, STYLE_HEADING,
              bytes_of_text(total.names.count ? "Message names" : "Message types"),
              total.compression ? (const char *[]){"inflated", "as sent", "share"}
                                : (const char *[]){"count", "bytes", "share"});
    FOR_EACH (kind, kinds)
        add_row(writer, kind->name,
                total.compression ? format_size(kind->cost.bytes) : format_count(kind->cost.count),
                kind->cost.sent_bytes, format_share(kind->cost.sent_bytes, all.sent_bytes),
                kind->cost.sent_bytes, all.sent_bytes);
    if (total.compression)
        page_printf(writer->page, STYLE_FAINT, "As sent is after %s",
                    compression_name(total.compression));
    free(kinds.items);
    path_summary_free(&total);
    return all.bytes;
}

static void add_encodings(SizesPage *writer, const Totals *totals)
{
    uint64_t all = 0;
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++)
        all += totals->encodings[encoding].wire_bytes;
    if (all)
        add_header(writer, "Encodings", "sprites", "ratio");
    for (Encoding encoding = 0; encoding < ENCODING_COUNT; encoding++) {
        const EncodingTotal *total = &totals->encodings[encoding];
        if (!total->count)
            continue;
        Phrase ratio = format_ratio((double)total->raw_bytes / (double)total->wire_bytes);
        add_row(writer, bytes_of_text(encoding_name(encoding)), format_count(total->count),
                total->wire_bytes, encoding == ENCODING_PIXEL_FREE ? (Phrase){""} : ratio,
                total->wire_bytes, all);
    }
}

static void add_labels(SizesPage *writer, const Totals *totals, uint64_t all)
{
    const LabelCost *ranked[LISTED];
    size_t count = totals_rank_labels(totals, ranked, COUNT_OF(ranked));
    if (count)
        add_header(writer, "Costliest labels", "messages", "share");
    for (size_t i = 0; i < count; i++) {
        const LabelCost *cost = ranked[i];
        add_share(writer,
                  cost->label_size ? bytes_of(cost->label, cost->label_size)
                                   : LITERAL("(no label)"),
                  (Tally){cost->sprites.count + cost->objects.count,
                          cost->sprites.bytes + cost->objects.bytes},
                  all);
    }
}

static void add_largest(SizesPage *writer, const Totals *totals)
{
    if (totals->largest_count)
        add_header(writer, "Largest sprites", "size", "sent");
    for (size_t i = 0; i < LESSER(totals->largest_count, LISTED); i++) {
        const LargeSprite *large = &totals->largest[i];
        const SpriteDefinition *sprite = &large->definition;
        Phrase name =
            phrase("%u %s", sprite->id, sprite->label.size ? text_quote(sprite->label).text : "");
        add_row(writer, bytes_of_text(name.text), phrase("%ux%u", sprite->width, sprite->height),
                large->wire_bytes, phrase("%sx", format_count(large->times).text),
                large->wire_bytes, totals->largest[0].wire_bytes);
    }
}

static void add_spread(SizesPage *writer, const Store *store)
{
    const Spread *sizes = &store->sizes;
    add_header(writer, "Server packet sizes", "packets", "of them");
    for (size_t bits = 0; bits < SIZE_CLASSES; bits++) {
        Tally tally = store->sizes_by_bits[bits];
        uint64_t end = (uint64_t)1 << bits;
        Phrase name = phrase("%s to %s", format_count(end / 2).text, format_count(end - 1).text);
        if (tally.count)
            add_row(writer, bits ? bytes_of_text(name.text) : LITERAL("empty"),
                    format_count(tally.count), tally.bytes, format_share(tally.count, sizes->count),
                    tally.count, sizes->count);
    }
    page_printf(writer->page, STYLE_PLAIN, "Median %s, 99th percentile %s, largest %s",
                format_size(spread_percentile(sizes, 50)).text,
                format_size(spread_percentile(sizes, 99)).text, format_size(sizes->largest).text);
}

static int by_rate(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/* An init can be a thousand times the rate of play, which would then not show. */
static double top_of_chart(const double *rates, size_t count)
{
    double sorted[MOST_CHART_WIDTH];
    memcpy(sorted, rates, count * sizeof *rates);
    qsort(sorted, count, sizeof *sorted, by_rate);
    double usual = sorted[count * 9 / 10], peak = sorted[count - 1];
    return usual > 0 && peak > 4 * usual ? 2 * usual : peak;
}

static void add_bandwidth(SizesPage *writer, const Timeline *timeline)
{
    double rates[MOST_CHART_WIDTH];
    int count = LESSER(GREATER(writer->width - AXIS_WIDTH - 1, 20), MOST_CHART_WIDTH);
    double peak = timeline_rates(timeline, rates, (size_t)count);
    double highest = top_of_chart(rates, (size_t)count);
    page_printf(writer->page, STYLE_HEADING, "Bandwidth from servers: mean %s/s, peak %s/s%s",
                format_size((uint64_t)timeline_rates(timeline, &(double){}, 1)).text,
                format_size((uint64_t)peak).text, peak > highest ? " (off the chart)" : "");
    for (int level = CHART_HEIGHT - 1; highest > 0 && level >= 0; level--) {
        Phrase label = level == CHART_HEIGHT - 1
                           ? phrase("%s/s", format_size((uint64_t)highest).text)
                           : phrase("%s", level ? "" : "0");
        page_printf(writer->page, STYLE_FAINT, "%*s %s", AXIS_WIDTH - 2, label.text,
                    glyph("│", "|"));
        writer->text.size = 0;
        for (int i = 0; i < count; i++)
            add_level(&writer->text, rates[i] / highest * (double)CHART_HEIGHT - level);
        page_add_graphic(writer->page, buffer_bytes(&writer->text));
    }
    page_printf(writer->page, STYLE_FAINT, "%*s0%*s", AXIS_WIDTH, "", count - 1,
                format_duration(timeline_length(timeline)).text);
}

static void add_gaps(Page *page, const Store *store)
{
    const Spread *gaps = &store->gaps;
    page_printf(page, STYLE_HEADING, "Gaps between a connection's server packets");
    page_printf(page, STYLE_PLAIN, "Median %s, 99th percentile %s, longest %s",
                format_duration((Nanos)spread_percentile(gaps, 50)).text,
                format_duration((Nanos)spread_percentile(gaps, 99)).text,
                format_duration((Nanos)gaps->largest).text);
    if (gaps->largest && queue_has(&store->packets, store->after_longest_gap)) {
        const PacketEntry *entry = store_packet(store, store->after_longest_gap);
        page_printf(page, STYLE_FAINT, "The longest is before packet %u of connection %u",
                    (unsigned)entry->number, entry->connection);
    }
}

static void write_sizes(View *view, Page *page, const void *, int width)
{
    const Store *store = view->store;
    if (!store->sizes.count) {
        page_printf(page, STYLE_FAINT, " No server has sent a packet.");
        return;
    }
    SizesPage writer = {page, width};
    if (store->gaps.count) {
        add_bandwidth(&writer, &store->bandwidth);
        add_gaps(page, store);
    }
    uint64_t all = add_types(&writer, store);
    add_encodings(&writer, view->totals);
    add_labels(&writer, view->totals, all);
    add_largest(&writer, view->totals);
    add_spread(&writer, store);
    buffer_free(&writer.text);
}

Screen *sizes_screen(View *)
{
    static const PageSpec spec = {write_sizes, .in_columns = true};
    return page_screen(&spec, nullptr, phrase("sizes"));
}
