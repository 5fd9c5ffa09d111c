/* The savings that need a sprite's pixels: cropping it, and not sending the same ones twice. Each
 * distinct payload is decoded once. */
#pragma once

#include "analyzer/picture/sprite.h"
#include "analyzer/savings/ledger.h"

typedef struct {
    Table by_payload;
    Buffer rgba;
    uint64_t pixels_allowed;
    uint64_t unexamined; /* sprites past that */
} PixelTrials;

PixelTrials pixel_trials_new();
void pixel_trials_add(PixelTrials *trials, SavingsLedger *ledger, Connection *connection,
                      const Sprite *sprite);
void pixel_trials_free(PixelTrials *trials);

/* Tells definitions with other pixels apart, without decoding them. */
Digest payload_digest(const Sprite *sprite);
