#include "analyzer/words/finding_groups.h"

#include <inttypes.h>

#include "analyzer/words/units.h"
#include "dissect/base/hash.h"

enum {
    /* Past this many, new kinds of text join one group for their code. */
    MOST_GROUPS = 2000,
};

FindingGroups finding_groups_new(bool by_connection)
{
    return (FindingGroups){.groups = TABLE_OF(FindingGroup), .by_connection = by_connection};
}

void finding_groups_free(FindingGroups *groups)
{
    for (size_t i = 0; i < groups->groups.count; i++) {
        FindingGroup *group = table_at(&groups->groups, i);
        connection_release(group->first.connection);
        free((void *)group->first.text);
    }
    table_clear(&groups->groups);
    buffer_free(&groups->folded);
}

const FindingGroup *finding_groups_add(FindingGroups *groups, const Finding *finding)
{
    uint64_t kind = (uint64_t)finding->code << 2 | finding->severity;
    uint64_t connection =
        groups->by_connection && finding->connection ? finding->connection->id : 0;
    groups->folded.size = 0;
    text_fold_digits(&groups->folded, bytes_of_text(finding->text));
    uint64_t key = hash_bytes(buffer_bytes(&groups->folded), kind << 32 | connection);
    if (groups->groups.count >= MOST_GROUPS && !table_find(&groups->groups, &key))
        key = kind;
    FindingGroup *group = table_obtain(&groups->groups, &key, nullptr);
    if (group->count++ == 0) {
        group->order = groups->groups.count;
        group->first = *finding;
        group->first.label = NO_BYTES;
        group->first.text = memory_copy(bytes_of_text(finding->text));
        connection_retain(finding->connection);
    }
    return group;
}

static int by_severity(const void *a, const void *b)
{
    const FindingGroup *left = a, *right = b;
    int order = ORDER(right->first.severity, left->first.severity);
    return order ? order : ORDER(left->order, right->order);
}

void finding_groups_sort(FindingGroups *groups)
{
    table_sort(&groups->groups, by_severity);
}

void finding_group_describe(Buffer *out, const FindingGroup *group)
{
    const Finding *first = &group->first;
    buffer_printf(out, "%s %s", severity_name(first->severity), finding_kinds[first->code].code);
    if (group->count > 1)
        buffer_printf(out, ", %s times%s", format_count(group->count).text,
                      first->connection ? ", first" : "");
    if (first->connection)
        buffer_printf(out, " at conn %" PRIu32, first->connection->id);
    if (first->stamp.frame)
        buffer_printf(out, "%s frame %" PRIu64, first->connection ? "," : " at",
                      first->stamp.frame);
    if (first->packet)
        buffer_printf(out, ", packet %" PRIu64, first->packet);
    if (first->offset != NO_OFFSET)
        buffer_printf(out, ", offset %" PRId64, first->offset);
    buffer_printf(out, ": %s", first->text);
}

Phrase findings_in_words(const uint64_t counts[3])
{
    Phrase words = {""};
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
        if (counts[severity])
            words = phrase("%s%s%s %s%s", words.text, words.text[0] ? ", " : "",
                           format_count(counts[severity]).text, severity_name((Severity)severity),
                           plural(counts[severity]));
    return words.text[0] ? words : phrase("no findings");
}

static void on_finding(void *groups, const Finding *finding)
{
    if (!finding->foreign)
        finding_groups_add(groups, finding);
}

Sink finding_groups_sink(FindingGroups *groups)
{
    return (Sink){.context = groups, .finding = on_finding};
}
