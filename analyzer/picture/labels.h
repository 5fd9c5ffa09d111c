/* The labels of one connection's sprites, so that an object can be shown and filtered by its own.
 */
#pragma once

#include "dissect/base/id_table.h"
#include "dissect/records/message.h"

/* Zeroed, it is empty. */
typedef struct {
    IdTable by_sprite;
} Labels;

/* Keeps the start of a definition's label. For an object, returns its sprite's, or zeroed Bytes. */
Bytes labels_follow(Labels *labels, const Message *message);
void labels_clear(Labels *labels);
