/* What each field of JSON and MessagePack payloads costs, as a tree that adds up. */
#pragma once

#include "dissect/base/table.h"
#include "dissect/records/sink.h"

typedef struct FieldSum FieldSum;

/* A message's name, a key in an object, or the arrays and objects in an array. Scalars in an array
 * count as part of it. */
struct FieldSum {
    uint64_t count, value_bytes, key_bytes, undefined_bytes;
    double sent_bytes; /* of the values and the keys */
    Bytes key;
    FieldSum *next_guess, *first_guess; /* which sibling, and which child, came next last time */
    FieldSum *elements;
    FieldSum *star; /* once it has too many keys, this is all of them */
    FieldSum *parent;
    ARRAY(FieldSum *) children;
    const KeyRule *rule;
    Direction from;
};

/* Zeroed, it is empty. It must not move once it is used. */
typedef struct {
    FieldSum sides[2]; /* by Direction; their children are the names */
    Table by_key;
    size_t count;
} FieldSums;

void field_sums_add(FieldSums *sums, const Packet *packet, const MessagePayload *payload);
void field_sums_free(FieldSums *sums);

/* Adds every payload to `sums`. */
Sink field_sums_sink(FieldSums *sums);

/* Adds the payloads of a packet that was kept. */
void field_sums_add_packet(FieldSums *sums, const Protocol *protocol, const Packet *packet);

/* Visits every field, each before those in it. */
typedef void FieldSumVisitor(void *context, const FieldSum *field);
void field_sums_visit(const FieldSums *sums, FieldSumVisitor *visit, void *context);

/* The one in `sums` with the same direction and path as a field of other sums, or null. */
const FieldSum *field_sums_find(const FieldSums *sums, const FieldSum *like);

/* Adds "entities[].p", which is not escaped. */
void field_add_path(Buffer *out, const FieldSum *field);

/* The same, and then any meaning in brackets. */
void field_add_description(Buffer *out, const FieldSum *field);

/* Null where it is not known. */
const char *field_meaning(const FieldSum *field);

/* With its keys, and with or without the fields in it. The second add up without overlap. */
Cost field_cost(const FieldSum *field);
Cost field_own_cost(const FieldSum *field);

static inline bool field_is_name(const FieldSum *field)
{
    return !field->parent->parent;
}

static inline bool field_is_elements(const FieldSum *field)
{
    return field->parent->elements == field;
}
