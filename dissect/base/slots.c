#include "dissect/base/slots.h"

void *slots_add(Slots *slots, const void *owner, const SlotType *type)
{
    void *state = memory_zeroed(1, type->size);
    PUSH(*slots, (Slot){owner, type, state});
    return state;
}

void slots_clear(Slots *slots)
{
    for (size_t i = 0; i < slots->count; i++) {
        Slot slot = slots->items[i];
        slots->items[i].owner = nullptr;
        slot.type->clear(slot.state);
        free(slot.state);
    }
    free(slots->items);
    *slots = (Slots){};
}
