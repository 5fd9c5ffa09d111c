#include "analyzer/report/culprits.h"

#include "analyzer/words/units.h"

enum {
    NAMED = 3,
};

/* The largest sprite whose label folds to that of `cost`, if it is among the largest of all. */
static const LargeSprite *largest_of(const Totals *totals, const LabelCost *cost)
{
    const LargeSprite *found = nullptr;
    Buffer folded = {};
    for (size_t i = 0; i < totals->largest_count && !found; i++, folded.size = 0) {
        Bytes label = totals->largest[i].definition.label;
        text_fold_digits(&folded, label.size ? label : LITERAL(LABEL_OF_UNLABELLED));
        if (bytes_equal(buffer_bytes(&folded), bytes_of(cost->label, cost->label_size)))
            found = &totals->largest[i];
    }
    buffer_free(&folded);
    return found;
}

static void name_one(Buffer *out, const Totals *totals, const LabelCost *cost)
{
    const LargeSprite *largest = largest_of(totals, cost);
    Phrase group = text_quote(bytes_of(cost->label, cost->label_size)),
           size = format_size(label_cost_bytes(cost));
    Phrase one = largest ? phrase("%u %s", largest->definition.id,
                                  text_quote(largest->definition.label).text)
                         : group;
    if (cost->objects.bytes > cost->sprites.bytes)
        buffer_printf(out, "%s object%s of %s (%s)", format_count(cost->objects.count).text,
                      plural(cost->objects.count), group.text, size.text);
    else if (cost->sprites.count == 1)
        buffer_printf(out, "sprite %s (%s)", one.text, size.text);
    else
        buffer_printf(out, "%s sprites %s (%s%s%s)", format_count(cost->sprites.count).text,
                      group.text, size.text, largest ? ", the largest " : "",
                      largest ? one.text : "");
}

void name_culprits(Buffer *out, const Totals *totals, const char *lead)
{
    const LabelCost *ranked[NAMED];
    for (size_t i = 0, count = totals_rank_labels(totals, ranked, NAMED); i < count; i++) {
        buffer_add_text(out, i ? ", " : lead);
        name_one(out, totals, ranked[i]);
    }
}
