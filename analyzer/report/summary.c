#include "analyzer/report/summary.h"

#include "analyzer/rows/columns.h"
#include "dissect/base/hash.h"
#include "dissect/records/protocol.h"

enum {
    /* Some servers put a room's id in the path. Past this many, they count as having none. */
    MOST_PATHS = 4096,
};

typedef struct {
    uint64_t key;
    size_t index;
} PathIndex;

void summary_init(Summary *summary)
{
    *summary = (Summary){.indices = TABLE_OF(PathIndex)};
}

void path_summary_free(PathSummary *path)
{
    free(path->path);
    free(path->protocol);
    tallies_free(&path->messages);
    id_table_clear(&path->names);
}

void summary_free(Summary *summary)
{
    FOR_EACH (path, summary->paths)
        path_summary_free(path);
    free(summary->paths.items);
    names_free(&summary->names);
    table_clear(&summary->indices);
}

static uint64_t key_of(const char *path, const PathSummary *part)
{
    return hash_bytes(bytes_of_text(path ? path : ""),
                      hash_bytes(bytes_of_text(part->protocol), part->sprites_off));
}

static PathSummary *entry_for(Summary *summary, const PathSummary *part)
{
    const char *path = part->path;
    uint64_t key = key_of(path, part);
    if (summary->paths.count >= MOST_PATHS && !table_find(&summary->indices, &key))
        key = key_of(path = nullptr, part);
    bool added;
    PathIndex *entry = table_obtain(&summary->indices, &key, &added);
    if (added) {
        entry->index = summary->paths.count;
        PUSH(summary->paths,
             (PathSummary){.path = path ? memory_copy(bytes_of_text(path)) : nullptr,
                           .protocol = memory_copy(bytes_of_text(part->protocol)),
                           .sprites_off = part->sprites_off});
    }
    return &summary->paths.items[entry->index];
}

/* With `names`, the part's names are not yet the summary's own. */
static void add_up(PathSummary *sum, const PathSummary *part, MessageNames *names)
{
    sum->connections += part->connections;
    sum->stream_bytes += part->stream_bytes;
    for (size_t from = 0; from < 2; from++) {
        Traffic *traffic = &sum->traffic[from];
        traffic->count += part->traffic[from].count;
        traffic->bytes += part->traffic[from].bytes;
        traffic->sent_bytes += part->traffic[from].sent_bytes;
        traffic->wire_bytes += part->traffic[from].wire_bytes;
        traffic->largest = GREATER(traffic->largest, part->traffic[from].largest);
    }
    if (part->complete_inits && (!sum->complete_inits || part->smallest_init < sum->smallest_init))
        sum->smallest_init = part->smallest_init;
    sum->largest_init = GREATER(sum->largest_init, part->largest_init);
    sum->complete_inits += part->complete_inits;
    sum->incomplete_inits += part->incomplete_inits;
    sum->waste.resent_sprite_bytes += part->waste.resent_sprite_bytes;
    sum->waste.unchanged_object_bytes += part->waste.unchanged_object_bytes;
    sum->waste.rebuilt_object_bytes += part->waste.rebuilt_object_bytes;
    tallies_add_all(&sum->messages, &part->messages);
    sum->compression |= part->compression;
    NameCostList list = name_costs_rank(&part->names);
    FOR_EACH (each, list)
        cost_add(name_costs_obtain(&sum->names,
                                   names ? names_intern(names, each->name->text) : each->name),
                 each->cost);
    free(list.items);
}

void summary_add_path(Summary *summary, const PathSummary *part)
{
    /* Each page and picture that a browser fetches would otherwise be a row. */
    PathSummary grouped = *part;
    grouped.path =
        strcmp(part->protocol, transport_name(TRANSPORT_HTTP)) == 0 ? nullptr : part->path;
    add_up(entry_for(summary, &grouped), part, &summary->names);
}

void path_summary_add_messages(PathSummary *path, const Connection *connection)
{
    add_up(path,
           &(PathSummary){.messages = connection->messages,
                          .names = connection->names,
                          .compression = connection->compression},
           nullptr);
}

/* Without a time, its bytes must not count toward a rate either. */
static void time_cost(Cost *cost, uint64_t play_time)
{
    cost->play_time = play_time;
    if (play_time == 0)
        cost->play_bytes = 0;
}

static void set_play_time(PathSummary *part, uint64_t play_time)
{
    FOR_EACH (each, part->messages)
        time_cost(&each->cost, play_time);
    uint32_t slot = 0;
    for (NameCost *each; (each = id_table_next(&part->names, &slot, sizeof *each));)
        time_cost(&each->cost, play_time);
}

void summary_add_connection(Summary *summary, const Connection *connection)
{
    bool complete = connection->init.state == INIT_COMPLETE;
    PathSummary part = {
        .path = connection->path ? memory_copy(connection_bare_path(connection)) : nullptr,
        .protocol = memory_copy(bytes_of_text(connection_protocol_name(connection))),
        .sprites_off = connection->sprites_off,
        .connections = 1,
        .traffic = {connection->traffic[0], connection->traffic[1]},
        .stream_bytes = connection->stream_bytes,
        .complete_inits = complete,
        .incomplete_inits = !complete && connection->init.state != INIT_NONE,
        .smallest_init = complete ? connection->init.bytes : 0,
        .largest_init = complete ? connection->init.bytes : 0,
        .waste = connection->waste,
    };
    path_summary_add_messages(&part, connection);
    set_play_time(&part, (uint64_t)connection_play_time(connection));
    summary_add_path(summary, &part);
    path_summary_free(&part);
}

PathSummary summary_total(const Summary *summary)
{
    PathSummary total = {};
    FOR_EACH (path, summary->paths)
        add_up(&total, path, nullptr);
    return total;
}

uint64_t path_bytes(const PathSummary *path)
{
    uint64_t packets = path->traffic[FROM_SERVER].bytes + path->traffic[FROM_CLIENT].bytes;
    return packets ? packets : path->stream_bytes;
}

uint64_t path_sent_bytes(const PathSummary *path)
{
    uint64_t packets =
        path->traffic[FROM_SERVER].sent_bytes + path->traffic[FROM_CLIENT].sent_bytes;
    return packets ? packets : path->stream_bytes;
}

static int by_kind_cost(const void *a, const void *b)
{
    const KindCost *left = a, *right = b;
    int order = cost_compare(left->cost, right->cost);
    return order ? order
                 : value_compare(KIND_TEXT, bytes_value(left->name), bytes_value(right->name));
}

KindCosts kind_costs_rank(const TypeTallies *types, const NameCosts *names)
{
    KindCosts kinds = {};
    Cost unnamed = {};
    FOR_EACH (each, *types) {
        if (names->count && each->type->set->has_names)
            cost_add(&unnamed, each->cost);
        else
            PUSH(kinds, (KindCost){bytes_of_text(each->type->name), each->cost});
    }
    uint32_t slot = 0;
    for (const NameCost *each; (each = id_table_next(names, &slot, sizeof *each));) {
        PUSH(kinds, (KindCost){each->name->text, each->cost});
        unnamed.count -= LESSER(each->cost.count, unnamed.count);
        unnamed.bytes -= LESSER(each->cost.bytes, unnamed.bytes);
        unnamed.sent_bytes -= LESSER(each->cost.sent_bytes, unnamed.sent_bytes);
        unnamed.play_bytes -= LESSER(each->cost.play_bytes, unnamed.play_bytes);
    }
    if (unnamed.count)
        PUSH(kinds, (KindCost){LITERAL("(no name)"), unnamed});
    SORT(kinds, by_kind_cost);
    return kinds;
}

static int by_bytes(const void *a, const void *b)
{
    const PathSummary *left = a, *right = b;
    int order = ORDER(path_sent_bytes(right), path_sent_bytes(left));
    return order ? order : ORDER(key_of(left->path, left), key_of(right->path, right));
}

void summary_sort(Summary *summary)
{
    SORT(summary->paths, by_bytes);
}
