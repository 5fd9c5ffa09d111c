#include "analyzer/report/summary.h"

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

void summary_free(Summary *summary)
{
    FOR_EACH (path, summary->paths) {
        free(path->path);
        free(path->protocol);
        tallies_free(&path->messages);
    }
    free(summary->paths.items);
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
        key = key_of(path = NULL, part);
    bool added;
    PathIndex *entry = table_obtain(&summary->indices, &key, &added);
    if (added) {
        entry->index = summary->paths.count;
        PUSH(summary->paths, (PathSummary){.path = path ? memory_copy(bytes_of_text(path)) : NULL,
                                           .protocol = memory_copy(bytes_of_text(part->protocol)),
                                           .sprites_off = part->sprites_off});
    }
    return &summary->paths.items[entry->index];
}

static void add_up(PathSummary *sum, const PathSummary *part)
{
    sum->connections += part->connections;
    sum->stream_bytes += part->stream_bytes;
    for (size_t from = 0; from < 2; from++) {
        Traffic *traffic = &sum->traffic[from];
        traffic->count += part->traffic[from].count;
        traffic->bytes += part->traffic[from].bytes;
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
}

void summary_add_path(Summary *summary, const PathSummary *part)
{
    /* Each page and picture that a browser fetches would otherwise be a row. */
    PathSummary grouped = *part;
    grouped.path = strcmp(part->protocol, transport_name(TRANSPORT_HTTP)) == 0 ? NULL : part->path;
    add_up(entry_for(summary, &grouped), part);
}

void summary_add_connection(Summary *summary, const Connection *connection)
{
    bool complete = connection->init.state == INIT_COMPLETE;
    PathSummary part = {
        .path = connection->path ? memory_copy(connection_bare_path(connection)) : NULL,
        .protocol = (char *)connection_protocol_name(connection),
        .sprites_off = connection->sprites_off,
        .connections = 1,
        .traffic = {connection->traffic[0], connection->traffic[1]},
        .stream_bytes = connection->stream_bytes,
        .complete_inits = complete,
        .incomplete_inits = !complete && connection->init.state != INIT_NONE,
        .smallest_init = complete ? connection->init.bytes : 0,
        .largest_init = complete ? connection->init.bytes : 0,
        .waste = connection->waste,
        .messages = connection->messages,
    };

    summary_add_path(summary, &part);
    free(part.path);
}

PathSummary summary_total(const Summary *summary)
{
    PathSummary total = {0};
    FOR_EACH (path, summary->paths)
        add_up(&total, path);
    return total;
}

uint64_t path_bytes(const PathSummary *path)
{
    uint64_t packets = path->traffic[FROM_SERVER].bytes + path->traffic[FROM_CLIENT].bytes;
    return packets ? packets : path->stream_bytes;
}

static int by_bytes(const void *a, const void *b)
{
    const PathSummary *left = a, *right = b;
    int order = ORDER(path_bytes(right), path_bytes(left));
    return order ? order : ORDER(key_of(left->path, left), key_of(right->path, right));
}

void summary_sort(Summary *summary)
{
    SORT(summary->paths, by_bytes);
}
