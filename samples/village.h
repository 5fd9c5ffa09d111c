/* A small game in Sprite v1. Each function adds one packet to `out`. */
#pragma once

#include "dissect/base/buffer.h"

constexpr int VILLAGE_TICKS_A_SECOND = 24;

/* How one client gets its sprites. Pixels, ids and labels are the same in 0x01 and 0x08. */
typedef struct {
    bool encoded; /* 0x08 */
    bool sprites_off;
} VillageForm;

void village_init(Buffer *out, VillageForm form);
void village_tick(Buffer *out, VillageForm form, uint32_t tick);

/* A heavy packet of play, for load: the backdrop again, and a thousand walkers. */
void village_crowd(Buffer *out, VillageForm form, uint32_t tick);

/* What a player sends. On most ticks, nothing. */
void village_input(Buffer *out, uint32_t tick);
