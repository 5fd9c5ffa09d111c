#include "analyzer/mutate/hytopia_packets.h"

#include "analyzer/encode/pack.h"
#include "analyzer/mutate/maps.h"
#include "dissect/base/text.h"
#include "dissect/codec/msgpack.h"
#include "dissect/map/map.h"
#include "dissect/protocols/hytopia/types.h"

/* Every key gets each of these in turn, and the validator says which ones fit. */
static const struct {
    const char *name, *hex;
} values[] = {
    {"undefined", "d4 00 00"},
    {"null", "c0"},
    {"false", "c2"},
    {"0", "00"},
    {"a negative number", "d0 80"},
    {"a number that looks like a record's id", "cc 40"},
    {"a number past 31 bits", "ce ffffffff"},
    {"a fraction in 32 bits", "ca 3f000000"},
    {"the largest number", "cb 7fefffffffffffff"},
    {"empty text", "a0"},
    {"text that is not ASCII", "d9 09 c3a9 e282ac f09f8eae"},
    {"an empty array", "90"},
    {"two numbers", "92 01 02"},
    {"three numbers at a colour's ends", "93 00 cc ff 01"},
    {"three numbers past a colour's ends", "93 ff cd 0100 ca 3f000000"},
    {"three values with a text", "93 01 a1 32 03"},
    {"four numbers", "dc 0004 00 ff 00 ca 3f000000"},
    {"five numbers", "95 00 00 00 01 00"},
};

typedef enum {
    KEYS_NEEDED, /* the required ones, and the way to the changed one */
    KEYS_ALL,
    KEYS_UNDEFINED, /* all, as in a spawn, with a value only for the required ones */
} Keys;

typedef struct {
    const KeyRule *rules;
    uint32_t keys; /* a bit for each rule */
} Shape;

typedef struct {
    const MessageType *type;
    bool records;
    MutantVisitor *visit;
    void *context;
    /* Of the packet in hand. */
    Buffer out;
    ARRAY(Shape) shapes;
    Keys keys;
    size_t objects; /* in each array of them */
    const KeyRule *changed;
    const char *value; /* of that, in hex; null leaves the key out */
    int64_t tick;
} Scribe;

static bool leads_to(const KeyRule *rule, const KeyRule *wanted)
{
    for (const KeyRule *member = rule->members; member && member->meaning; member++)
        if (leads_to(member, wanted))
            return true;
    return rule == wanted;
}

static bool has_key(const Scribe *scribe, const KeyRule *rule)
{
    if (rule == scribe->changed)
        return scribe->value != nullptr;
    return scribe->keys != KEYS_NEEDED || rule->is_required || leads_to(rule, scribe->changed);
}

static Bytes key_of(const KeyRule *rule)
{
    return bytes_of_text(rule->key[0] == '?' ? "w" : rule->key);
}

static void begin_record(Scribe *scribe, Shape shape)
{
    size_t id = 0;
    while (id < scribe->shapes.count && (scribe->shapes.items[id].rules != shape.rules ||
                                         scribe->shapes.items[id].keys != shape.keys))
        id++;
    Buffer keys = {};
    for (size_t i = 0; shape.keys >> i; i++)
        if (shape.keys >> i & 1)
            buffer_printf(&keys, "%s%.*s", keys.size ? " " : "",
                          PRINT_BYTES(key_of(&shape.rules[i])));
    pack_add_record(&scribe->out, &(PackShape){buffer_text(&keys), (uint8_t)(FIRST_RECORD_ID + id),
                                               id < scribe->shapes.count});
    if (id == scribe->shapes.count)
        PUSH(scribe->shapes, shape);
    buffer_free(&keys);
}

static void write_value(Scribe *scribe, const KeyRule *rule);

static void write_object(Scribe *scribe, const KeyRule *rules)
{
    Shape shape = {rules};
    for (size_t i = 0; rules && rules[i].meaning; i++)
        shape.keys |= (uint32_t)has_key(scribe, &rules[i]) << i;
    if (scribe->records)
        begin_record(scribe, shape);
    else
        pack_add_map(&scribe->out, (uint16_t)__builtin_popcount(shape.keys));
    for (size_t i = 0; rules && rules[i].meaning; i++) {
        if (!(shape.keys >> i & 1))
            continue;
        if (!scribe->records)
            pack_add_text(&scribe->out, key_of(&rules[i]));
        if (scribe->keys == KEYS_UNDEFINED && !rules[i].is_required)
            pack_add_undefined(&scribe->out);
        else
            write_value(scribe, &rules[i]);
    }
}

static void write_value(Scribe *scribe, const KeyRule *rule)
{
    static const char *const usual[] = {
        [MUST_BE_ANYTHING] = "01",        [MUST_BE_NUMBER] = "01",
        [MUST_BE_BOOLEAN] = "c3",         [MUST_BE_TEXT] = "a3 616263",
        [MUST_BE_VECTOR] = "93 01 02 03", [MUST_BE_QUATERNION] = "94 00 00 00 01",
        [MUST_BE_COLOR] = "93 10 20 30",
    };
    if (rule == scribe->changed || rule->value < MUST_BE_OBJECT) {
        Bytes hex = bytes_of_text(rule == scribe->changed ? scribe->value : usual[rule->value]);
        while (hex.size)
            text_decode_hex(&scribe->out, bytes_split(&hex, ' '));
    } else if (rule->value == MUST_BE_OBJECT) {
        write_object(scribe, rule->members);
    } else {
        size_t count = rule == scribe->type->payload ? scribe->objects : 1;
        pack_add_array(&scribe->out, count);
        while (count--)
            write_object(scribe, rule->members);
    }
}

/* A server sends batches of messages with ticks, and a client single messages without. */
static Bytes write_packet(Scribe *scribe)
{
    bool is_batch = hytopia_type_is_sent(scribe->type, FROM_SERVER);
    scribe->out.size = scribe->shapes.count = 0;
    buffer_add(&scribe->out, is_batch ? LITERAL("\x91\x93") : LITERAL("\x92"));
    pack_add_integer(&scribe->out, scribe->type->code, scribe->records);
    write_value(scribe, scribe->type->payload);
    if (is_batch)
        pack_add_integer(&scribe->out, scribe->tick, scribe->records);
    return buffer_bytes(&scribe->out);
}

/* Leaves the scribe ready for a usual packet. */
static void give(Scribe *scribe, Phrase mutation)
{
    scribe->visit(scribe->context, write_packet(scribe),
                  phrase("%s%s", scribe->type->name, mutation.text).text);
    scribe->keys = KEYS_NEEDED;
    scribe->changed = nullptr;
    scribe->objects = 1;
    scribe->tick = 1;
}

static void vary_key(Scribe *scribe, const KeyRule *rule, const char *way)
{
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        scribe->changed = rule;
        scribe->value = values[i].hex;
        give(scribe, phrase("%s: %s", way, values[i].name));
    }
    scribe->changed = rule;
    scribe->value = nullptr;
    if (rule->is_required)
        give(scribe, phrase("%s left out: it is required", way));
    for (const KeyRule *member = rule->members; member && member->meaning; member++)
        vary_key(scribe, member,
                 phrase("%s%s.%.*s", way, rule->value == MUST_BE_OBJECTS ? "[]" : "",
                        PRINT_BYTES(key_of(member)))
                     .text);
    scribe->changed = nullptr;
}

static void vary_message(Scribe *scribe)
{
    scribe->keys = KEYS_ALL;
    give(scribe, phrase(" with every key"));
    scribe->keys = KEYS_UNDEFINED;
    give(scribe, phrase(" with every key undefined"));
    scribe->keys = KEYS_ALL;
    scribe->objects = 300;
    give(scribe, phrase(" with many objects of one shape"));
    scribe->tick = -1;
    give(scribe, phrase(" with a negative tick"));
    scribe->tick = INT32_MAX;
    give(scribe, phrase(" with a late tick"));
    vary_key(scribe, scribe->type->payload, "");
    scribe->keys = KEYS_ALL;
    Bytes whole = write_packet(scribe);
    for (size_t size = whole.size - 1; size > 0; size = size * 3 / 4)
        scribe->visit(scribe->context, bytes_head(whole, size),
                      phrase("%s cut: after %zu bytes", scribe->type->name, size).text);
    buffer_add_byte(&scribe->out, 0);
    scribe->visit(scribe->context, buffer_bytes(&scribe->out),
                  phrase("%s with a byte after it", scribe->type->name).text);
    scribe->keys = KEYS_NEEDED;
}

static void vary_side(const Seed *seed, uint32_t first_id, MutantVisitor *visit, void *context)
{
    Scribe scribe = {hytopia_type(first_id), seed->has_records, visit,    context,
                     .keys = KEYS_ALL,       .objects = 1,      .tick = 1};
    Direction from = hytopia_type_is_sent(scribe.type, FROM_SERVER) ? FROM_SERVER : FROM_CLIENT;
    scribe.objects = 2; /* so that it is none of the mutants */
    give(&scribe, phrase(", unchanged"));
    for (size_t i = 0; i < hytopia_messages.type_count; i++) {
        scribe.type = &hytopia_messages.types[i];
        if (scribe.type->payload && scribe.type->payload->value != MUST_BE_ANYTHING &&
            hytopia_type_is_sent(scribe.type, from))
            vary_message(&scribe);
    }
    buffer_free(&scribe.out);
    free(scribe.shapes.items);
}

void mutate_hytopia_server(const Seed *seed, uint64_t random_seed, size_t wanted,
                           MutantVisitor *visit, void *context)
{
    vary_side(seed, HYTOPIA_ENTITIES, visit, context);
    if (seed->map && seed->map->format->comes_in_packets)
        mutate_map(seed->map, seed->has_records, random_seed, wanted, visit, context);
}

void mutate_hytopia_client(const Seed *seed, uint64_t, size_t, MutantVisitor *visit, void *context)
{
    vary_side(seed, HYTOPIA_INPUT, visit, context);
}
