/* The files that Playwright writes beside a HAR file, which a `_file` in it names. */
#pragma once

#include "analyzer/os/guard.h"
#include "dissect/session/dissector.h"

typedef struct {
    const char *har_path; /* null for a HAR file that is in no folder */
    Guard *guard;
    Dissector *dissector;
} HarFiles;

typedef void PieceReader(void *context, Bytes piece);

/* Returns whether all of it was read. A HAR file is someone else's, so only a plain name of a plain
 * file beside it is followed: no path, and no link. */
bool har_file_read(const HarFiles *files, Bytes name, PieceReader *read, void *context);
