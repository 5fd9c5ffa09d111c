/* What `repack` prints. */
#pragma once

#include "analyzer/repack/play.h"
#include "analyzer/repack/rewrite.h"
#include "tui/cli/options.h"

typedef struct {
    ARRAY(RepackedInit) inits;
    const Play *play; /* null without --all */
    bool complete;    /* nothing that the answer depends on was missing */
} RepackResults;

/* As text or Markdown. */
void repack_add_tables(Buffer *out, const RepackResults *results, const Options *options);
void repack_add_json(Buffer *out, const RepackResults *results);
