/* What permessage-deflate would save: zlib at level 6, with its context taken over. After the first
 * megabytes, only every few stretches are compressed, and they stand for the rest. */
#pragma once

#include "dissect/records/records.h"

/* Zeroed, it is empty. */
typedef struct {
    uint64_t position; /* in the bytes of all connections */
    size_t open_streams;
    int64_t saved; /* exactly */
    uint64_t sampled_bytes, sampled_output, bytes_to_estimate;
} DeflateTrial;

void deflate_trial_add(DeflateTrial *trial, Connection *connection, Bytes packet);

/* A connection counts once it has closed, unless it had the extension or cannot have it. */
void deflate_trial_close(DeflateTrial *trial, Connection *connection);

int64_t deflate_trial_saving(const DeflateTrial *trial);
