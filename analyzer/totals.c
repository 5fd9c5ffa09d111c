#include "analyzer/totals.h"

#include "dissect/base/hash.h"
#include "dissect/base/id_table.h"
#include "dissect/base/text.h"

enum {
    KEPT_LABEL_BYTES = 96,
    MOST_LABELS = 20000,
    /* The first two entries of `labels`. */
    LABEL_OF_UNDEFINED = 0,
    LABEL_OF_OVERFLOW = 1,
};

typedef struct {
    uint64_t key; /* the hash of a folded label */
    uint32_t index;
} LabelIndex;

/* Both by sprite id. The first is read for every object, so its records are kept small. */
typedef struct {
    IdTable labels; /* of uint16_t: an index of `Totals.labels` */
    IdTable early;  /* of Tally: objects that came before their sprite */
} Charge;

_Static_assert(MOST_LABELS <= UINT16_MAX, "an index must fit a record");

typedef struct {
    uint32_t key; /* the connection */
    Charge *by_sprite;
} Charges;

static uint32_t add_label(Totals *totals, Bytes label)
{
    PUSH(totals->labels, (LabelCost){.label = memory_copy(label), .label_size = label.size});
    return (uint32_t)totals->labels.count - 1;
}

void totals_init(Totals *totals)
{
    *totals = (Totals){.label_indices = TABLE_OF(LabelIndex), .charges = TABLE_OF(Charges)};
    add_label(totals, LITERAL("(sprite not seen)"));
    add_label(totals, LITERAL("(further labels)"));
}

static void free_charges(Charges *charges)
{
    id_table_clear(&charges->by_sprite->labels);
    id_table_clear(&charges->by_sprite->early);
    free(charges->by_sprite);
}

void totals_free(Totals *totals)
{
    FOR_EACH (cost, totals->labels)
        free(cost->label);
    free(totals->labels.items);
    for (size_t i = 0; i < totals->largest_count; i++)
        free((void *)totals->largest[i].definition.label.data);
    for (size_t i = 0; i < totals->charges.count; i++)
        free_charges(table_at(&totals->charges, i));
    table_clear(&totals->label_indices);
    table_clear(&totals->charges);
    buffer_free(&totals->folded);
}

static uint32_t index_of_label(Totals *totals, Bytes label)
{
    totals->folded.size = 0;
    text_fold_digits(&totals->folded, label.size ? bytes_head(label, 4 * KEPT_LABEL_BYTES)
                                                 : LITERAL(LABEL_OF_UNLABELLED));
    Bytes folded = bytes_head(buffer_bytes(&totals->folded), KEPT_LABEL_BYTES);
    uint64_t key = hash_bytes(folded, 0);
    LabelIndex *known = table_find(&totals->label_indices, &key);
    if (known || totals->labels.count == MOST_LABELS)
        return known ? known->index : LABEL_OF_OVERFLOW;
    known = table_obtain(&totals->label_indices, &key, NULL);
    return known->index = add_label(totals, folded);
}

static void note_large(Totals *totals, const Connection *connection, const Packet *packet,
                       const Message *message)
{
    SpriteDefinition sprite = message->sprite;
    sprite.label = bytes_head(sprite.label, KEPT_LABEL_BYTES);
    size_t at = 0;
    for (; at < totals->largest_count && totals->largest[at].wire_bytes >= message->size; at++) {
        LargeSprite *known = &totals->largest[at];
        if (known->wire_bytes == message->size && known->definition.id == sprite.id &&
            bytes_equal(known->definition.label, sprite.label)) {
            known->times++;
            return;
        }
    }
    if (at == LARGEST_SPRITES)
        return;
    if (totals->largest_count == LARGEST_SPRITES)
        free((void *)totals->largest[--totals->largest_count].definition.label.data);
    memmove(totals->largest + at + 1, totals->largest + at,
            (totals->largest_count++ - at) * sizeof(LargeSprite));
    sprite.label.data = memory_copy(sprite.label);
    sprite.payload = NO_BYTES;
    totals->largest[at] = (LargeSprite){connection->id, packet->number, 1, message->size, sprite};
}

static void add_definition(Totals *totals, Charge *charges, const Message *message)
{
    const SpriteDefinition *sprite = &message->sprite;
    EncodingTotal *encoding = &totals->encodings[sprite->encoding];
    *encoding = (EncodingTotal){encoding->count + 1, encoding->wire_bytes + message->size,
                                encoding->raw_bytes + sprite_raw_bytes(sprite)};
    uint16_t *label = id_table_obtain(&charges->labels, sprite->id, sizeof *label);
    *label = (uint16_t)index_of_label(totals, sprite->label);
    LabelCost *cost = &totals->labels.items[*label],
              *undefined = &totals->labels.items[LABEL_OF_UNDEFINED];
    tally_add(&cost->sprites, (Tally){1, message->size});
    Tally *early = id_table_find(&charges->early, sprite->id, sizeof *early);
    if (!early)
        return;
    tally_add(&cost->objects, *early);
    undefined->objects.count -= early->count;
    undefined->objects.bytes -= early->bytes;
    *early = (Tally){0};
}

void totals_add_messages(Totals *totals, const Connection *connection, const Packet *packet,
                         const Message *messages, size_t count)
{
    if (packet->from != FROM_SERVER || count == 0 ||
        messages[0].type > MESSAGE_DEFINE_ENCODED_SPRITE)
        return;
    Charges *charges = table_obtain(&totals->charges, &connection->id, NULL);
    if (!charges->by_sprite)
        charges->by_sprite = NEW(Charge);
    Charge *by_sprite = charges->by_sprite;
    uint16_t label = LABEL_OF_UNDEFINED;
    Tally run = {0}; /* of objects with that label, kept in registers */
    for (const Message *message = messages; message < messages + count; message++) {
        if (message->type == MESSAGE_DEFINE_OBJECT || message->was_present) {
            const uint16_t *found =
                id_table_find(&by_sprite->labels, message->object.sprite, sizeof *found);
            uint16_t next = found ? *found : LABEL_OF_UNDEFINED;
            if (next != label) {
                tally_add(&totals->labels.items[label].objects, run);
                label = next;
                run = (Tally){0};
            }
            tally_add(&run, (Tally){1, message->size});
            if (label == LABEL_OF_UNDEFINED)
                tally_add(id_table_obtain(&by_sprite->early, message->object.sprite, sizeof(Tally)),
                          (Tally){1, message->size});
        } else if (message_defines_sprite(message)) {
            add_definition(totals, by_sprite, message);
            note_large(totals, connection, packet, message);
        }
    }
    tally_add(&totals->labels.items[label].objects, run);
}

void totals_close_connection(Totals *totals, const Connection *connection)
{
    Charges *charges = table_find(&totals->charges, &connection->id);
    if (charges)
        free_charges(charges);
    table_remove(&totals->charges, &connection->id);
}

LabelFamily totals_largest_family(const Totals *totals)
{
    typedef struct {
        uint64_t key;
        LabelFamily family;
    } Entry;
    Table families = TABLE_OF(Entry);
    LabelFamily largest = {0};
    FOR_EACH (cost, totals->labels) {
        Bytes rest = bytes_of(cost->label, cost->label_size), word = bytes_split(&rest, ' ');
        if (cost->sprites.count == 0)
            continue;
        LabelFamily *family =
            &((Entry *)table_obtain(&families, &(uint64_t){hash_bytes(word, 0)}, NULL))->family;
        *family = (LabelFamily){word, family->labels + 1, family->sprites + cost->sprites.count,
                                family->bytes + label_cost_bytes(cost)};
        if (family->labels > 1 && family->bytes > largest.bytes)
            largest = *family;
    }
    table_clear(&families);
    return largest;
}

size_t totals_rank_labels(const Totals *totals, const LabelCost **ranked, size_t most)
{
    size_t count = 0;
    FOR_EACH (cost, totals->labels) {
        if (label_cost_bytes(cost) == 0)
            continue;
        size_t at = count < most ? count++ : most;
        for (; at > 0 && label_cost_bytes(ranked[at - 1]) < label_cost_bytes(cost); at--)
            if (at < most)
                ranked[at] = ranked[at - 1];
        if (at < most)
            ranked[at] = cost;
    }
    return count;
}
