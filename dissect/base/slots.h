/* State that others keep on an object, such as a sink's on a connection. It is made when it is
 * first asked for, and goes with the object. */
#pragma once

#include "dissect/base/memory.h"

typedef struct {
    size_t size;
    void (*clear)(void *state); /* frees what the state holds, but not the state */
} SlotType;

typedef struct {
    const void *owner;
    const SlotType *type;
    void *state;
} Slot;

/* Zeroed, it is empty. */
typedef ARRAY(Slot) Slots;

[[gnu::returns_nonnull]] void *slots_add(Slots *slots, const void *owner, const SlotType *type);

/* Null if the owner has none yet. */
static inline void *slots_find(const Slots *slots, const void *owner)
{
    FOR_EACH (slot, *slots)
        if (slot->owner == owner)
            return known_not_null(slot->state);
    return nullptr;
}

/* The owner's state, which is zeroed at first and never moves. An owner has one type of state. */
static inline void *slots_obtain(Slots *slots, const void *owner, const SlotType *type)
{
    void *state = slots_find(slots, owner);
    return state ? state : slots_add(slots, owner, type);
}

/* Frees every state, the oldest first, and any that is asked for meanwhile. */
void slots_clear(Slots *slots);
