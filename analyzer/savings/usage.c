#include "analyzer/savings/usage.h"

#include "dissect/protocols/sprite/parse.h"

typedef struct {
    uint32_t size, label; /* of its present definition; a size of 0 is none */
    uint32_t objects;     /* that show it, if `era` is the present one */
    uint64_t era;
    bool is_used;
} SpriteUse;

typedef struct {
    Object object;
    uint64_t era; /* it is alive in this one, which is never 0 */
} ObjectUse;

typedef struct {
    IdTable sprites, objects;
    uint64_t clears;
} Usage;

static void clear_usage(void *state)
{
    Usage *usage = state;
    id_table_clear(&usage->sprites);
    id_table_clear(&usage->objects);
}

static Usage *usage_of(SavingsLedger *ledger, Connection *connection)
{
    static const SlotType type = {sizeof(Usage), clear_usage};
    return slots_obtain(&connection->sink_states, ledger, &type);
}

static uint64_t era_of(const Usage *usage)
{
    return usage->clears + 2;
}

static SpriteUse *sprite_use(Usage *usage, uint16_t id)
{
    SpriteUse *use = id_table_obtain(&usage->sprites, id, sizeof *use);
    if (use->era != era_of(usage))
        use->objects = 0;
    use->era = era_of(usage);
    return use;
}

static void retire(SavingsLedger *ledger, const SpriteUse *use)
{
    if (use->size && !use->is_used)
        savings_ledger_add(ledger, SAVING_NEVER_PLACED, use->label, use->size);
}

static void define(SavingsLedger *ledger, Usage *usage, const Message *message)
{
    PalettePayload parts;
    if (message->sprite.encoding == ENCODING_SWAP && sprite_read_palette(&message->sprite, &parts))
        sprite_use(usage, parts.source)->is_used = true;
    SpriteUse *use = sprite_use(usage, message->sprite.id);
    retire(ledger, use);
    use->size = message->size;
    use->label = totals_label_index(&ledger->labels, message->sprite.label);
    use->is_used = use->objects > 0;
}

static bool is_same(Object a, Object b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.sprite == b.sprite && a.layer == b.layer;
}

static void set_object(SavingsLedger *ledger, Usage *usage, const Message *message)
{
    ObjectUse *placed = id_table_obtain(&usage->objects, message->object.id, sizeof *placed);
    ObjectUse old = *placed;
    if (old.era == era_of(usage))
        sprite_use(usage, old.object.sprite)->objects--;
    *placed = (ObjectUse){message->object, message_places_object(message) ? era_of(usage) : 0};
    if (!placed->era)
        return;
    SpriteUse *use = sprite_use(usage, message->object.sprite);
    use->objects++;
    use->is_used = true;
    if (old.era + 1 >= placed->era && is_same(old.object, placed->object))
        savings_ledger_add(ledger, SAVING_UNCHANGED_OBJECTS, use->label, message->size);
}

void usage_add(SavingsLedger *ledger, Connection *connection, const Message *messages, size_t count)
{
    Usage *usage = usage_of(ledger, connection);
    for (const Message *message = messages; message < messages + count; message++) {
        Effect effect = message->type->effect;
        if (effect == EFFECT_DEFINE_SPRITE)
            define(ledger, usage, message);
        else if (effect == EFFECT_PLACE_OBJECT || effect == EFFECT_DELETE_OBJECT)
            set_object(ledger, usage, message);
        else if (effect == EFFECT_CLEAR_OBJECTS)
            usage->clears++;
    }
}

void usage_close(SavingsLedger *ledger, Connection *connection)
{
    const Usage *usage = usage_of(ledger, connection);
    const SpriteUse *use;
    for (uint32_t at = 0; (use = id_table_next(&usage->sprites, &at, sizeof *use));)
        retire(ledger, use);
}
