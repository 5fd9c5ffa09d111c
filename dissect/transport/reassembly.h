/* Pieces of a byte stream that came before their turn. TCP and QUIC both keep them here. */
#pragma once

#include "dissect/records/records.h"

typedef struct {
    uint64_t start;
    Stamp stamp;
    size_t size, missing; /* captured, and cut off by the snap length */
    /* TCP's alone. */
    uint64_t needs; /* how far the other direction must have come first */
    uint32_t acknowledged;
    uint8_t flags;
    uint8_t data[];
} HeldPiece;

/* Zeroed, it is empty. */
typedef struct {
    ARRAY(HeldPiece *) heap;
    size_t bytes; /* of memory */
} Reassembly;

/* Copies the bytes, which `piece` describes. Its size is set from them. */
void reassembly_hold(Reassembly *reassembly, const HeldPiece *piece, Bytes bytes);

/* The piece that starts first, or null. */
static inline const HeldPiece *reassembly_first(const Reassembly *reassembly)
{
    return reassembly->heap.count ? reassembly->heap.items[0] : nullptr;
}

/* Takes that piece out. The caller frees it. */
HeldPiece *reassembly_take(Reassembly *reassembly);

/* What a piece holds from `next` on. It must not start later. */
static inline Bytes held_piece_from(const HeldPiece *piece, uint64_t next)
{
    assert(piece->start <= next);
    return bytes_skip(bytes_of(piece->data, piece->size), (size_t)(next - piece->start));
}

/* Leaves it empty. */
void reassembly_free(Reassembly *reassembly);
