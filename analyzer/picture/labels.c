#include "analyzer/picture/labels.h"

enum {
    KEPT_LABEL_BYTES = 256,
};

Bytes labels_follow(Labels *labels, const Message *message)
{
    if (message_defines_sprite(message)) {
        Bytes *slot = id_table_obtain(&labels->by_sprite, message->sprite.id, sizeof *slot);
        Bytes label = bytes_head(message->sprite.label, KEPT_LABEL_BYTES);
        free((void *)slot->data);
        *slot = bytes_of(memory_copy(label), label.size);
    }
    const Bytes *label =
        message_places_object(message)
            ? id_table_find(&labels->by_sprite, message->object.sprite, sizeof *label)
            : NULL;
    return label ? *label : (Bytes){0};
}

void labels_clear(Labels *labels)
{
    const Bytes *label;
    for (uint32_t at = 0; (label = id_table_next(&labels->by_sprite, &at, sizeof *label));)
        free((void *)label->data);
    id_table_clear(&labels->by_sprite);
}
