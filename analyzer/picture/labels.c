#include "analyzer/picture/labels.h"

#include "dissect/base/id_table.h"

enum {
    KEPT_LABEL_BYTES = 256,
};

static void clear_labels(void *labels)
{
    const Bytes *label;
    for (uint32_t at = 0; (label = id_table_next(labels, &at, sizeof *label));)
        free((void *)label->data);
    id_table_clear(labels);
}

Bytes labels_follow(Connection *connection, const Message *message)
{
    static const SlotType type = {sizeof(IdTable), clear_labels};
    IdTable *labels = slots_obtain(&connection->sink_states, &type, &type);
    if (message_defines_sprite(message)) {
        Bytes *kept = id_table_obtain(labels, message->sprite.id, sizeof *kept);
        Bytes label = bytes_head(message->sprite.label, KEPT_LABEL_BYTES);
        free((void *)kept->data);
        *kept = bytes_of(memory_copy(label), label.size);
    } else if (message_places_object(message)) {
        const Bytes *kept = id_table_find(labels, message->object.sprite, sizeof *kept);
        if (kept)
            return *kept;
    }
    return (Bytes){};
}
