/* Which fields grew or shrank between two inits. */
#include "analyzer/gates/diff.h"
#include "analyzer/rows/field_sums.h"

typedef struct {
    FieldSums old, new;
    DiffItems items;
} FieldDiffer;

static void add_change(FieldDiffer *differ, const FieldSum *old, const FieldSum *new,
                       const FieldSum *named)
{
    Cost before = old ? field_own_cost(old) : (Cost){},
         after = new ? field_own_cost(new) : (Cost){};
    if (before.bytes == after.bytes)
        return;
    Buffer name = {}, shown = {};
    field_add_path(&name, named);
    text_escape(&shown, buffer_bytes(&name));
    size_t path_size = shown.size;
    if (field_meaning(named))
        buffer_printf(&shown, " (%s)", field_meaning(named));
    buffer_free(&name);
    unsigned changes = CHANGE_REPEATED;
    if (!old || !new)
        changes = old ? CHANGE_REMOVED : CHANGE_ADDED;
    PUSH(differ->items,
         (DiffItem){changes, .field = (char *)buffer_text(&shown), .path_size = path_size,
                    .old_bytes = before.bytes, .new_bytes = after.bytes, .old_count = before.count,
                    .new_count = after.count});
}

static void compare_old(void *context, const FieldSum *old)
{
    FieldDiffer *differ = context;
    add_change(differ, old, field_sums_find(&differ->new, old), old);
}

static void compare_new(void *context, const FieldSum *new)
{
    FieldDiffer *differ = context;
    if (!field_sums_find(&differ->old, new))
        add_change(differ, nullptr, new, new);
}

static int by_change(const void *a, const void *b)
{
    const DiffItem *left = a, *right = b;
    int order = ORDER(llabs(diff_item_growth(right)), llabs(diff_item_growth(left)));
    return order ? order : strcmp(left->field, right->field);
}

DiffItems diff_fields(const Endpoint *old, const Endpoint *new)
{
    FieldDiffer differ = {};
    FOR_EACH (packet, old->packets)
        field_sums_add_packet(&differ.old, old->protocol, packet);
    FOR_EACH (packet, new->packets)
        field_sums_add_packet(&differ.new, new->protocol, packet);
    field_sums_visit(&differ.old, compare_old, &differ);
    field_sums_visit(&differ.new, compare_new, &differ);
    field_sums_free(&differ.old);
    field_sums_free(&differ.new);
    SORT(differ.items, by_change);
    return differ.items;
}
