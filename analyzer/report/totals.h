/* Where the bytes go: sums over all connections by message type, encoding and label. */
#pragma once

#include "dissect/base/buffer.h"
#include "dissect/base/table.h"
#include "dissect/records/records.h"

typedef struct {
    uint64_t count, wire_bytes, raw_bytes;
} EncodingTotal;

/* Sprites whose labels differ only in digits, and the objects that show them. */
typedef struct {
    char *label; /* folded and shortened, not escaped */
    size_t label_size;
    Tally sprites, objects;
} LabelCost;

static inline uint64_t label_cost_bytes(const LabelCost *cost)
{
    return cost->sprites.bytes + cost->objects.bytes;
}

typedef struct {
    uint32_t connection;
    uint64_t packet, times; /* where it was first sent, and how often */
    uint32_t wire_bytes;
    SpriteDefinition definition; /* with the start of its label, and no payload */
} LargeSprite;

#define LABEL_OF_UNLABELLED "(no label)"

enum {
    LARGEST_SPRITES = 20,
};

/* What one packet added to a label. */
typedef struct {
    uint64_t packet;
    uint32_t label;
    Tally sprites, objects;
} LabelCharge;

typedef struct {
    EncodingTotal encodings[ENCODING_COUNT];
    ARRAY(LabelCost) labels;
    LargeSprite largest[LARGEST_SPRITES]; /* largest first */
    size_t largest_count;
    Table label_indices;
    Buffer folded;
    /* Set it for a window over one connection, whose packets can be taken out of `labels` again. */
    bool is_window;
    ARRAY(LabelCharge) journal;
    size_t journal_start;
} Totals;

void totals_init(Totals *totals);
void totals_free(Totals *totals);

/* To be called from a sink's `messages`. */
void totals_add_messages(Totals *totals, Connection *connection, const Packet *packet,
                         const Message *messages, size_t count);

/* Learns the labels of the sprites that are defined, and counts nothing. */
void totals_learn_labels(Totals *totals, Connection *connection, const Message *messages,
                         size_t count);

/* Its place in `labels`, which gains it if it is new. */
uint32_t totals_label_index(Totals *totals, Bytes label);

/* Takes the packets before this one out of a window. */
void totals_slide(Totals *totals, uint64_t first_packet);

/* Labels that start with the same word, such as the parts and colours of one thing. */
typedef struct {
    Bytes word;
    uint64_t labels, sprites, bytes;
} LabelFamily;

/* The costliest of more than one label. Zeroed if there is none. */
LabelFamily totals_largest_family(const Totals *totals);

/* Fills `ranked` with the costliest labels and returns how many that is. */
size_t totals_rank_labels(const Totals *totals, const LabelCost **ranked, size_t most);
