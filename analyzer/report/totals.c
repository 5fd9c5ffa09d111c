#include "analyzer/report/totals.h"

#include "dissect/base/hash.h"
#include "dissect/base/id_groups.h"
#include "dissect/base/ranking.h"
#include "dissect/base/text.h"
#include "dissect/records/protocol.h"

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
    IdGroups labels; /* of uint16_t: an index of `Totals.labels` */
    IdTable early;   /* of Tally: objects that came before their sprite */
} Charges;

static_assert(MOST_LABELS <= UINT16_MAX, "an index must fit a record");

static uint32_t add_label(Totals *totals, Bytes label)
{
    PUSH(totals->labels, (LabelCost){.label = memory_copy(label), .label_size = label.size});
    return (uint32_t)totals->labels.count - 1;
}

void totals_init(Totals *totals)
{
    *totals = (Totals){.label_indices = TABLE_OF(LabelIndex)};
    add_label(totals, LITERAL("(sprite not seen)"));
    add_label(totals, LITERAL("(further labels)"));
}

static void clear_charges(void *state)
{
    Charges *charges = state;
    id_groups_clear(&charges->labels);
    id_table_clear(&charges->early);
}

void totals_free(Totals *totals)
{
    FOR_EACH (cost, totals->labels)
        free(cost->label);
    free(totals->labels.items);
    for (size_t i = 0; i < totals->largest_count; i++)
        free((void *)totals->largest[i].definition.label.data);
    table_clear(&totals->label_indices);
    buffer_free(&totals->folded);
    free(totals->journal.items);
}

uint32_t totals_label_index(Totals *totals, Bytes label)
{
    totals->folded.size = 0;
    text_fold_digits(&totals->folded, label.size ? bytes_head(label, 4 * KEPT_LABEL_BYTES)
                                                 : LITERAL(LABEL_OF_UNLABELLED));
    Bytes folded = bytes_head(buffer_bytes(&totals->folded), KEPT_LABEL_BYTES);
    uint64_t key = hash_bytes(folded, 0);
    LabelIndex *known = table_find(&totals->label_indices, &key);
    if (known || totals->labels.count == MOST_LABELS)
        return known ? known->index : LABEL_OF_OVERFLOW;
    known = table_obtain(&totals->label_indices, &key, nullptr);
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

static void journal(Totals *totals, LabelCharge amount)
{
    bool is_first = totals->journal.count <= totals->journal_start;
    LabelCharge *last = is_first ? nullptr : &LAST(totals->journal);
    if (is_first || last->packet != amount.packet || last->label != amount.label) {
        PUSH(totals->journal, amount);
        return;
    }
    tally_add(&last->sprites, amount.sprites);
    tally_add(&last->objects, amount.objects);
}

ALWAYS_INLINE void charge(Totals *totals, LabelCharge amount)
{
    LabelCost *cost = &totals->labels.items[amount.label];
    tally_add(&cost->sprites, amount.sprites);
    tally_add(&cost->objects, amount.objects);
    if (totals->is_window)
        journal(totals, amount);
}

static uint16_t learn_label(Totals *totals, Charges *charges, const SpriteDefinition *sprite)
{
    uint16_t *label = id_groups_obtain(&charges->labels, sprite->id, sizeof *label);
    return *label = (uint16_t)totals_label_index(totals, sprite->label);
}

static void add_definition(Totals *totals, Charges *charges, const Packet *packet,
                           const Message *message)
{
    const SpriteDefinition *sprite = &message->sprite;
    EncodingTotal *encoding = &totals->encodings[sprite->encoding];
    *encoding = (EncodingTotal){encoding->count + 1, encoding->wire_bytes + message->size,
                                encoding->raw_bytes + sprite_raw_bytes(sprite)};
    uint16_t label = learn_label(totals, charges, sprite);
    charge(totals, (LabelCharge){packet->number, label, .sprites = {1, message->size}});
    Tally *early = id_table_find(&charges->early, sprite->id, sizeof *early);
    if (!early)
        return;
    tally_add(&totals->labels.items[label].objects, *early);
    tally_subtract(&totals->labels.items[LABEL_OF_UNDEFINED].objects, *early);
    *early = (Tally){};
}

static Charges *charges_of(const Totals *totals, Connection *connection)
{
    static const SlotType type = {sizeof(Charges), clear_charges};
    return slots_obtain(&connection->sink_states, totals, &type);
}

void totals_learn_labels(Totals *totals, Connection *connection, const Message *messages,
                         size_t count)
{
    for (const Message *message = messages; message < messages + count; message++)
        if (message_defines_sprite(message))
            learn_label(totals, charges_of(totals, connection), &message->sprite);
}

void totals_slide(Totals *totals, uint64_t first_packet)
{
    size_t start = totals->journal_start;
    for (; start < totals->journal.count && totals->journal.items[start].packet < first_packet;
         start++) {
        const LabelCharge *amount = &totals->journal.items[start];
        tally_subtract(&totals->labels.items[amount->label].sprites, amount->sprites);
        tally_subtract(&totals->labels.items[amount->label].objects, amount->objects);
    }
    if (start > totals->journal.count / 2) {
        totals->journal.count -= start;
        memmove(totals->journal.items, totals->journal.items + start,
                totals->journal.count * sizeof(LabelCharge));
        start = 0;
    }
    totals->journal_start = start;
    size_t kept = 0;
    for (size_t i = 0; i < totals->largest_count; i++) {
        if (totals->largest[i].packet >= first_packet)
            totals->largest[kept++] = totals->largest[i];
        else
            free((void *)totals->largest[i].definition.label.data);
    }
    totals->largest_count = kept;
}

static bool costs_its_sprite(const Message *message)
{
    return message_places_object(message) || message->was_present;
}

ALWAYS_INLINE uint16_t label_of(IdFinger *labels, uint16_t sprite)
{
    const uint16_t *label = id_finger_find(labels, sprite, sizeof *label);
    return label ? *label : LABEL_OF_UNDEFINED;
}

static void add_object(Totals *totals, Charges *charges, const Packet *packet, uint16_t sprite,
                       uint64_t bytes)
{
    IdFinger labels = id_finger(&charges->labels);
    uint16_t label = label_of(&labels, sprite);
    Tally object = {1, bytes};
    if (label == LABEL_OF_UNDEFINED && !totals->is_window)
        tally_add(id_table_obtain(&charges->early, sprite, sizeof object), object);
    charge(totals, (LabelCharge){packet->number, label, .objects = object});
}

/* Neighbours that share a label are charged at once. */
OUT_OF_LINE static void add_run(Totals *totals, Charges *charges, const Packet *packet,
                                const Message *message)
{
    IdFinger labels = id_finger(&charges->labels);
    ObjectRun run = message->run;
    for (size_t first = 0, next, count = message_count(message); first < count; first = next) {
        uint16_t sprite = object_run_sprite(run, first), label = label_of(&labels, sprite);
        next = first + 1;
        if (label == LABEL_OF_UNDEFINED) {
            add_object(totals, charges, packet, sprite, run.object_bytes);
            continue;
        }
        while (next < count && label_of(&labels, object_run_sprite(run, next)) == label)
            next++;
        Tally objects = {next - first, (next - first) * run.object_bytes};
        charge(totals, (LabelCharge){packet->number, label, .objects = objects});
    }
}

void totals_add_messages(Totals *totals, Connection *connection, const Packet *packet,
                         const Message *messages, size_t count)
{
    if (packet->from != FROM_SERVER || !connection->protocol->has_sprites)
        return;
    Charges *charges = charges_of(totals, connection);
    for (const Message *message = messages; message < messages + count; message++) {
        if (message->followers) {
            add_run(totals, charges, packet, message);
        } else if (costs_its_sprite(message)) {
            add_object(totals, charges, packet, message->object.sprite, message->size);
        } else if (message_defines_sprite(message)) {
            add_definition(totals, charges, packet, message);
            note_large(totals, connection, packet, message);
        }
    }
}

LabelFamily totals_largest_family(const Totals *totals)
{
    typedef struct {
        uint64_t key;
        LabelFamily family;
    } FamilyEntry;
    Table families = TABLE_OF(FamilyEntry);
    LabelFamily largest = {};
    FOR_EACH (cost, totals->labels) {
        Bytes rest = bytes_of(cost->label, cost->label_size), word = bytes_split(&rest, ' ');
        if (cost->sprites.count == 0)
            continue;
        LabelFamily *family =
            &((FamilyEntry *)table_obtain(&families, &(uint64_t){hash_bytes(word, 0)}, nullptr))
                 ->family;
        *family = (LabelFamily){word, family->labels + 1, family->sprites + cost->sprites.count,
                                family->bytes + label_cost_bytes(cost)};
        if (family->labels > 1 && family->bytes > largest.bytes)
            largest = *family;
    }
    table_clear(&families);
    return largest;
}

static int by_cost(const void *left, const void *right, void *)
{
    const LabelCost *a = *(const LabelCost *const *)left, *b = *(const LabelCost *const *)right;
    int order = ORDER(label_cost_bytes(b), label_cost_bytes(a));
    return order ? order : ORDER(a, b);
}

size_t totals_rank_labels(const Totals *totals, const LabelCost **ranked, size_t most)
{
    static const RankingRules rules = {sizeof(LabelCost *), by_cost};
    Ranking ranking = {&rules, .most = most};
    FOR_EACH (cost, totals->labels)
        if (label_cost_bytes(cost) && ranking_admits(&ranking, &cost))
            ranking_add(&ranking, &cost);
    ranking_settle(&ranking);
    size_t count = ranking.count;
    for (size_t i = 0; i < count; i++)
        ranked[i] = *(const LabelCost **)ranking_at(&ranking, i);
    ranking_free(&ranking);
    return count;
}
