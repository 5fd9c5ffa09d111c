/* The command line. One table gives the parser, --help, the man page and shell completion. */
#pragma once

#include "analyzer/gates/verdict.h"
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
    Format format;
    const char *types_path;

    /* Rows */
    const char *filter, *sort, *group_by;
    uint32_t top;

    /* Gates */
    bool fail_on[FINDING_COUNT], allowed[FINDING_COUNT];
    GateRules rules; /* errors fail, with the first of those and without the second */
    Budget max_init, max_packet, max_sprite, max_rate;
    Strings required, denied, ignored;

    /* report */
    bool merge;

    /* view */
    const char *against;
    Budget spool;

    /* repack */
    const char *output;
    bool best, all;

    /* export */
    const char *init_file, *sprites_folder, *scene_file, *map_file, *packets_folder;
    uint32_t at;

    /* fuzz */
    const char *out_folder, *exec;
    uint32_t count, seed, jobs; /* 0 where not given */
    Nanos timeout;              /* likewise */
    bool from_client;

    bool help, version, list_interfaces;
} Options;

bool options_parse(Options *options, int argc, char **argv, Error *error);
void options_free(Options *options);
