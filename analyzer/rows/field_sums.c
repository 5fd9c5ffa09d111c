#include "analyzer/rows/field_sums.h"

#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "dissect/base/text.h"
#include "dissect/codec/tree.h"
#include "dissect/records/protocol.h"

typedef struct {
    Digest key; /* of the parent and the field's key */
    FieldSum *field;
} FieldEntry;

static Digest key_in(const FieldSum *parent, Bytes key)
{
    return digest_bytes(key, (uint64_t)(uintptr_t)parent);
}

static FieldSum *find_child(const FieldSums *sums, const FieldSum *parent, Bytes key)
{
    Digest digest = key_in(parent, key);
    const FieldEntry *entry = sums->count ? table_find(&sums->by_key, &digest) : nullptr;
    return entry ? entry->field : nullptr;
}

/* Null past the limit, and the bytes then stay the parent's own. */
static FieldSum *add_child(FieldSums *sums, FieldSum *parent, Bytes key)
{
    if (sums->count >= LIMIT_FIELDS)
        return nullptr;
    if (!sums->by_key.entry_size)
        sums->by_key = TABLE_OF(FieldEntry);
    FieldSum *field = NEW(FieldSum);
    *field =
        (FieldSum){.key = {memory_copy(key), key.size}, .parent = parent, .from = parent->from};
    PUSH(parent->children, field);
    sums->count++;
    return field;
}

static FieldSum *elements_of(FieldSums *sums, FieldSum *array)
{
    if (array->elements)
        return array->elements;
    array->elements = add_child(sums, array, NO_BYTES);
    if (array->elements)
        array->elements->rule = array->rule;
    return array->elements;
}

static void free_field(FieldSums *sums, FieldSum *field)
{
    FOR_EACH (child, field->children)
        free_field(sums, *child);
    Digest digest = key_in(field->parent, field->key);
    if (find_child(sums, field->parent, field->key) == field)
        table_remove(&sums->by_key, &digest);
    sums->count--;
    free(field->children.items);
    free((void *)field->key.data);
    free(field);
}

static FieldSum *child_for(FieldSums *sums, FieldSum *parent, Bytes key);

static void merge(FieldSums *sums, FieldSum *into, const FieldSum *field)
{
    if (!into)
        return;
    into->count += field->count;
    into->value_bytes += field->value_bytes;
    into->key_bytes += field->key_bytes;
    into->undefined_bytes += field->undefined_bytes;
    into->sent_bytes += field->sent_bytes;
    FOR_EACH (child, field->children) {
        if (*child == field->elements)
            merge(sums, elements_of(sums, into), *child);
        else
            merge(sums, child_for(sums, into, (*child)->key), *child);
    }
}

/* So many keys are ids, and not names. */
static void fold_keys(FieldSums *sums, FieldSum *parent)
{
    size_t kept = 0, count = parent->children.count;
    FieldSum *star = add_child(sums, parent, LITERAL("*"));
    if (!star)
        return;
    for (size_t i = 0; i <= count; i++) {
        FieldSum *child = parent->children.items[i];
        if (child == star || child == parent->elements) {
            parent->children.items[kept++] = child;
        } else {
            merge(sums, star, child);
            free_field(sums, child);
        }
    }
    parent->children.count = kept;
    parent->star = star;
    parent->first_guess = nullptr;
}

static FieldSum *child_for(FieldSums *sums, FieldSum *parent, Bytes key)
{
    if (parent->star)
        return parent->star;
    key = utf8_head(key, LIMIT_NAME_BYTES);
    FieldSum *field = find_child(sums, parent, key);
    if (field)
        return field;
    if (parent->children.count - (parent->elements != nullptr) >= LIMIT_KEYS) {
        fold_keys(sums, parent);
        return parent->star;
    }
    field = add_child(sums, parent, key);
    if (!field)
        return nullptr;
    Digest digest = key_in(parent, key);
    ((FieldEntry *)table_obtain(&sums->by_key, &digest, nullptr))->field = field;
    field->rule = key_rule_find(parent->rule ? parent->rule->members : nullptr, key);
    return field;
}

/* Keys are too short for memcmp() to pay. */
ALWAYS_INLINE bool has_key(const FieldSum *field, Bytes key)
{
    if (!field || field->key.size != key.size)
        return false;
    size_t same = 0;
    while (same < key.size && field->key.data[same] == key.data[same])
        same++;
    return same == key.size;
}

typedef struct {
    FieldSums *sums;
    const Tree *tree;
    double sent_fraction;
} Adding;

static void add_content(const Adding *adding, FieldSum *field, const Node *node);

ALWAYS_INLINE void add_node(const Adding *adding, FieldSum *field, const Node *node)
{
    field->count++;
    field->value_bytes += node->size;
    field->key_bytes += node->key_bytes;
    field->sent_bytes += (node->size + node->key_bytes) * adding->sent_fraction;
    if (node->kind == NODE_UNDEFINED)
        field->undefined_bytes += node->size;
    if (node->span > 1)
        add_content(adding, field, node);
}

static void add_members(const Adding *adding, FieldSum *object, const Node *node)
{
    FieldSum *before = nullptr;
    FOR_EACH_CHILD(member, node)
    {
        Bytes key = tree_key(adding->tree, member);
        FieldSum *field = before ? before->next_guess : object->first_guess;
        if (!has_key(field, key)) {
            field = child_for(adding->sums, object, key);
            if (!object->star) /* or else `before` may be gone */
                *(before ? &before->next_guess : &object->first_guess) = field;
        }
        if (field)
            add_node(adding, field, member);
        before = field;
    }
}

static void add_content(const Adding *adding, FieldSum *field, const Node *node)
{
    if (node->kind == NODE_OBJECT) {
        add_members(adding, field, node);
        return;
    }
    FOR_EACH_CHILD(element, node)
    if (node_holds_others(element) && elements_of(adding->sums, field))
        add_node(adding, field->elements, element);
}

void field_sums_add(FieldSums *sums, const Packet *packet, const MessagePayload *payload)
{
    FieldSum *side = &sums->sides[packet->from], *field = side->first_guess;
    side->from = packet->from;
    if (!has_key(field, payload->name))
        field = child_for(sums, side, payload->name);
    if (!field)
        return;
    side->first_guess = field;
    field->rule = payload->rule;
    Adding adding = {sums, payload->tree, packet_sent_fraction(packet)};
    add_node(&adding, field, tree_root(payload->tree) + payload->node);
}

void field_sums_free(FieldSums *sums)
{
    for (FieldSum *side = sums->sides; side < sums->sides + 2; side++) {
        FOR_EACH (child, side->children)
            free_field(sums, *child);
        free(side->children.items);
    }
    table_clear(&sums->by_key);
    *sums = (FieldSums){};
}

static void on_payload(void *sums, Connection *, const Packet *packet,
                       const MessagePayload *payload)
{
    field_sums_add(sums, packet, payload);
}

Sink field_sums_sink(FieldSums *sums)
{
    return (Sink){.context = sums, .payload = on_payload};
}

typedef struct {
    FieldSums *sums;
    const Packet *packet;
} KeptPacket;

static void add_kept_payload(void *context, const MessagePayload *payload)
{
    const KeptPacket *kept = context;
    field_sums_add(kept->sums, kept->packet, payload);
}

void field_sums_add_packet(FieldSums *sums, const Protocol *protocol, const Packet *packet)
{
    if (protocol->walk_payloads)
        protocol->walk_payloads(packet, add_kept_payload, &(KeptPacket){sums, packet});
}

static void visit_children(const FieldSum *field, FieldSumVisitor *visit, void *context)
{
    FOR_EACH (child, field->children) {
        visit(context, *child);
        visit_children(*child, visit, context);
    }
}

void field_sums_visit(const FieldSums *sums, FieldSumVisitor *visit, void *context)
{
    visit_children(&sums->sides[FROM_SERVER], visit, context);
    visit_children(&sums->sides[FROM_CLIENT], visit, context);
}

const FieldSum *field_sums_find(const FieldSums *sums, const FieldSum *like)
{
    if (!like->parent)
        return &sums->sides[like->from];
    const FieldSum *parent = field_sums_find(sums, like->parent);
    if (!parent)
        return nullptr;
    if (field_is_elements(like))
        return parent->elements;
    return like->parent->star == like ? parent->star : find_child(sums, parent, like->key);
}

void field_add_path(Buffer *out, const FieldSum *field)
{
    if (!field_is_name(field)) {
        field_add_path(out, field->parent);
        buffer_add_text(out, field_is_elements(field) ? "[]" : ".");
    }
    buffer_add(out, field->key);
}

const char *field_meaning(const FieldSum *field)
{
    return field->rule && !field_is_elements(field) ? field->rule->meaning : nullptr;
}

void field_add_description(Buffer *out, const FieldSum *field)
{
    field_add_path(out, field);
    if (field_meaning(field))
        buffer_printf(out, " (%s)", field_meaning(field));
}

Cost field_cost(const FieldSum *field)
{
    return (Cost){field->count, field->value_bytes + field->key_bytes,
                  (uint64_t)llround(field->sent_bytes)};
}

Cost field_own_cost(const FieldSum *field)
{
    Cost cost = field_cost(field);
    double sent = field->sent_bytes;
    FOR_EACH (child, field->children) {
        cost.bytes -= field_cost(*child).bytes;
        sent -= (*child)->sent_bytes;
    }
    cost.sent_bytes = (uint64_t)llround(GREATER(sent, 0));
    return cost;
}
