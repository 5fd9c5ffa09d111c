/* An init as the validator reads it: its sprites, and all that lies between them. */
#pragma once

#include "analyzer/picture/sprite.h"
#include "analyzer/words/error.h"
#include "dissect/records/records.h"

typedef struct {
    ARRAY(Sprite *) sprites; /* in order of definition */
    Buffer others;           /* every other message */
    ARRAY(size_t) places;    /* how much of `others` comes before each sprite */
    uint64_t errors;
    char *first_error; /* its code and text */
} Inventory;

/* Reads the server's side of one connection of a raw packet or a baseline. */
bool inventory_read(Inventory *inventory, Bytes file, const Protocol *protocol, uint32_t connection,
                    Error *error);
void inventory_free(Inventory *inventory);

/* verify.c. Whether `new` is sound and has every id, size, label, pixel and other message of `old`,
 * in the same order. */
bool inventory_matches(const Inventory *old, const Inventory *new, Error *error);
