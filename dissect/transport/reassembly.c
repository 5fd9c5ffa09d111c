#include "dissect/transport/reassembly.h"

static bool precedes(const HeldPiece *a, const HeldPiece *b)
{
    return a->start != b->start ? a->start < b->start : a->needs < b->needs;
}

void reassembly_hold(Reassembly *reassembly, const HeldPiece *piece, Bytes bytes)
{
    HeldPiece *held = memory_resize(nullptr, 1, sizeof *held + bytes.size);
    *held = *piece;
    held->size = bytes.size;
    memcpy(held->data, bytes.data, bytes.size);
    PUSH(reassembly->heap, held);
    HeldPiece **heap = reassembly->heap.items;
    size_t at = reassembly->heap.count - 1;
    for (; at > 0 && precedes(held, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = held;
    reassembly->bytes += sizeof *held + held->size;
}

HeldPiece *reassembly_take(Reassembly *reassembly)
{
    assert(reassembly->heap.count > 0);
    size_t count = --reassembly->heap.count, at = 0;
    HeldPiece **heap = reassembly->heap.items;
    HeldPiece *first = heap[0], *moved = heap[count];
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && precedes(heap[child + 1], heap[child]))
            child++;
        if (!precedes(heap[child], moved))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
    reassembly->bytes -= sizeof *first + first->size;
    return first;
}

void reassembly_free(Reassembly *reassembly)
{
    FOR_EACH (piece, reassembly->heap)
        free(*piece);
    free(reassembly->heap.items);
    *reassembly = (Reassembly){};
}
