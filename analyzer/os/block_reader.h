/* Reads a file in blocks that stay in the processor's cache. */
#pragma once

#include "dissect/base/bytes.h"
#include "dissect/base/limits.h"

enum {
    BLOCK_BYTES = 256 * KIB,
};

/* Room for a block. The caller frees it. */
uint8_t *block_new();

/* The block is empty at the end. False sets errno. */
bool block_read(int fd, uint8_t *room, Bytes *block);
