/* -f for frames that no kernel has filtered. */
#pragma once

#include "analyzer/words/error.h"
#include "dissect/records/records.h"

typedef struct Bpf Bpf;

Bpf *bpf_new(const char *expression, Error *error);
void bpf_free(Bpf *bpf);

bool bpf_accepts(Bpf *bpf, const Frame *frame);

/* False if the expression did not compile for the link type of some frame. */
bool bpf_is_sound(const Bpf *bpf, Error *error);
