/* The command line. One table gives the parser, --help, the man page and shell completion. */
#pragma once

#include "analyzer/gates/verdict.h"
#include "analyzer/input/moment.h"
#include "analyzer/input/run.h"

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_JSONL,
    FORMAT_CSV,
    FORMAT_MARKDOWN,
} Format;

/* A size that may be left out, or lifted with "none". */
typedef struct {
    bool given, lifted;
    uint64_t bytes;
} Budget;

typedef struct Command Command;

typedef struct {
    const Command *command;
    Strings operands;
    InputOptions input; /* its names are the operands */
    const char *types_path;
    Format format;
    bool help, version, list_interfaces;
    bool merge; /* for report */

    /* Rows */
    const char *filter, *sort, *group_by;
    uint32_t top;
    Moment at;

    /* Gates */
    bool fail_on[FINDING_COUNT], allowed[FINDING_COUNT];
    GateRules rules; /* errors fail, with the first of those and without the second */
    Budget max_init, max_packet, max_sprite, max_rate;
    Nanos max_gap; /* 0 where not given */
    const char *budgets_path;
    Strings required, denied, ignored;

    /* view */
    const char *against;
    Budget spool;

    /* export */
    const char *init_file, *sprites_folder, *scene_file, *map_file, *packets_folder;

    /* repack */
    bool best, all;
    const char *output;

    /* fuzz */
    const char *out_folder, *exec, *server;
    Nanos timeout;              /* 0 where not given */
    uint32_t count, seed, jobs; /* likewise */
    bool from_client, pixels, persistent, remote;

    /* serve */
    const char *listen, *origin;
    uint32_t port;
    double speed;
} Options;

bool options_parse(Options *options, int argc, char **argv, Error *error);

/* Reads one line of --budgets, which adds to the findings that `outer` allows or fails on. The
 * first word is passed over, and all must outlast `options`. */
bool options_parse_clause(Options *options, const Options *outer, int argc, char **argv,
                          Error *error);
void options_free(Options *options);
