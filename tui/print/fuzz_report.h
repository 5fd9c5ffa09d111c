/* What `fuzz` writes and prints. */
#pragma once

#include "analyzer/mutate/disagreements.h"

typedef struct {
    Batch batch;
    uint32_t seed;
    Buffer folder; /* where files were saved; empty if none were */
    enum {
        TRIED_NOTHING,
        TRIED_DECODER,
        TRIED_SERVER
    } tried;
    bool compared_pixels;
    size_t sent; /* to the server */
    Disagreements disagreements;
} Fuzzing;

/* The name of a mutant's file. */
Phrase fuzz_file_name(const Batch *batch, size_t index);

void fuzz_add_manifest_line(Buffer *out, const Batch *batch, size_t index);
void fuzz_add_text(Buffer *out, const Fuzzing *fuzzing);
void fuzz_add_json(Buffer *out, const Fuzzing *fuzzing);

/* That of the right picture for a group's smallest mutant. Empty if there is none. */
Phrase fuzz_picture_name(const Batch *batch, const Disagreement *group);
