/* Connections added up by endpoint. A report starts with this, and --merge makes one of many. */
#pragma once

#include "analyzer/encode/json.h"
#include "analyzer/report/totals.h"
#include "analyzer/words/error.h"

typedef struct {
    char *path; /* without its query; null where there is none */
    char *protocol;
    bool sprites_off;
    uint64_t connections;
    Traffic traffic[2];
    uint64_t stream_bytes;
    uint64_t complete_inits, incomplete_inits, smallest_init, largest_init;
    Waste waste;
    TypeTallies messages;
    NameCosts names;
    unsigned compression;
} PathSummary;

typedef struct {
    ARRAY(PathSummary) paths;
    Table indices;
    MessageNames names; /* those of its paths */
    EncodingTotal encodings[ENCODING_COUNT];
    uint64_t findings[3];                             /* by Severity */
    Unread unread[CAUSE_COUNT], missing[CAUSE_COUNT]; /* as in a Balance */
    uint64_t reports;
} Summary;

void summary_init(Summary *summary);
void summary_free(Summary *summary);

void summary_add_connection(Summary *summary, const Connection *connection);
void summary_add_path(Summary *summary, const PathSummary *part);

/* The sum of all paths. */
PathSummary summary_total(const Summary *summary);
void path_summary_free(PathSummary *path);

/* Adds only its types, its names and its compression. */
void path_summary_add_messages(PathSummary *path, const Connection *connection);

/* Largest first. Nothing may be added afterwards. */
void summary_sort(Summary *summary);

/* Packets where there are any, and else TCP or UDP payload. */
uint64_t path_bytes(const PathSummary *path);
uint64_t path_sent_bytes(const PathSummary *path);

/* The cost of each name, and of each type without what has a name, the greatest as sent first. */
typedef struct {
    Bytes name;
    Cost cost;
} KindCost;

typedef ARRAY(KindCost) KindCosts;
KindCosts kind_costs_rank(const TypeTallies *types, const NameCosts *names);
