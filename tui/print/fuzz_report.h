/* What `fuzz` writes and prints. */
#pragma once

#include "analyzer/mutate/disagreements.h"

typedef struct {
    Batch batch;
    uint32_t seed;
    Buffer folder; /* where files were saved; empty if none were */
    bool tried;    /* a decoder was run */
    Disagreements disagreements;
} Fuzzing;

/* The name of a mutant's file. */
Phrase fuzz_file_name(const Batch *batch, size_t index);

void fuzz_add_manifest_line(Buffer *out, const Batch *batch, size_t index);
void fuzz_add_text(Buffer *out, const Fuzzing *fuzzing);
void fuzz_add_json(Buffer *out, const Fuzzing *fuzzing);
