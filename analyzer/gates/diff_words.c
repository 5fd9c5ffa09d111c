/* The items of a diff in words. */
#include "analyzer/gates/diff.h"
#include "analyzer/words/units.h"

const char *change_name(Change change)
{
    static const char *const names[] = {"added",     "removed",    "moved",      "resized",
                                        "repainted", "re-encoded", "relabelled", "repeated"};
    return names[__builtin_ctz(change)];
}

void diff_item_name(Buffer *out, const DiffItem *item)
{
    const Sprite *sprite = item->new ? item->new : item->old;
    if (sprite)
        buffer_printf(out, "%u %s", sprite->definition.id,
                      text_quote(sprite->definition.label).text);
    else
        buffer_add_text(out, item->field ? item->field : item->type->name);
}

static Phrase detail_of(Change change, const Sprite *old, const Sprite *new)
{
    const SpriteDefinition *a = &old->definition, *b = &new->definition;
    switch (change) {
    case CHANGE_MOVED:
        return phrase("moved from id %u", a->id);
    case CHANGE_RESIZED:
        return phrase("resized %ux%u to %ux%u", a->width, a->height, b->width, b->height);
    case CHANGE_RELABELLED:
        return phrase("relabelled from %s", text_quote(a->label).text);
    case CHANGE_REPEATED:
        return phrase("defined more than once");
    case CHANGE_REENCODED:
        if (a->encoding != b->encoding)
            return phrase("re-encoded as %s", encoding_name(b->encoding));
        if (old->type != new->type)
            return phrase("re-encoded as 0x%02x", new->type->code);
        return phrase("re-encoded");
    default:
        return phrase("%s", change_name(change));
    }
}

static Phrase field_reason(const DiffItem *item)
{
    if (item->changes != CHANGE_REPEATED)
        return phrase("%s", change_name(item->changes));
    if (item->old_count != item->new_count)
        return phrase("%s value%s, from %s", format_count(item->new_count).text,
                      plural(item->new_count), format_count(item->old_count).text);
    return phrase("%s values", diff_item_growth(item) > 0 ? "longer" : "shorter");
}

void diff_item_reason(Buffer *out, const DiffItem *item)
{
    const char *joint = "";
    if (item->field) {
        buffer_add_text(out, field_reason(item).text);
        return;
    }
    if (!item->old && !item->new && item->old_count != item->new_count)
        buffer_printf(out, "%s messages, were %s", format_count(item->new_count).text,
                      format_count(item->old_count).text);
    else if (!item->old && !item->new)
        buffer_add_text(out, "other content");
    for (Change change = CHANGE_ADDED; (item->old || item->new) && change <= CHANGE_REPEATED;
         change <<= 1) {
        if (item->changes & change) {
            buffer_printf(out, "%s%s", joint,
                          item->old && item->new ? detail_of(change, item->old, item->new).text
                                                 : change_name(change));
            joint = ", ";
        }
    }
    buffer_add_text(out, item->ignored ? " (ignored)" : "");
}

Phrase growth_in_percent(uint64_t old_bytes, int64_t growth)
{
    if (old_bytes == 0)
        return phrase("%s", "");
    double percent = 100 * (double)growth / (double)old_bytes;
    return percent > -0.05 && percent < 0.05
               ? phrase("0%%")
               : phrase("%+.*f%%", percent > -1000 && percent < 1000, percent);
}
