/* What Hytopia's engine demands of a packet beyond what the validator does. */
#include "analyzer/mutate/hytopia_packets.h"
#include "dissect/base/limits.h"
#include "dissect/protocols/hytopia/framing.h"
#include "dissect/protocols/hytopia/key_checks.h"
#include "dissect/protocols/hytopia/unzipped.h"

/* msgpackr makes a BigInt of an integer in 64 bits, and no schema takes that or NaN for a number.
 */
static bool is_plain_number(const Tree *tree, const Node *node)
{
    uint8_t first = tree->bytes.data[node->start];
    return first != 0xcf && first != 0xd3 && isfinite(tree_scalar(tree, node).real);
}

static bool takes_value(const Tree *tree, const Node *node, const KeyRule *rule, bool records)
{
    if (node->kind == NODE_NUMBER)
        return is_plain_number(tree, node);
    if (node->kind == NODE_OBJECT && node_is_record(tree, node) != records)
        return false;
    FOR_EACH_CHILD(child, node)
    {
        const KeyRule *own =
            node->kind == NODE_OBJECT ? key_rule_find(rule->members, tree_key(tree, child)) : rule;
        if (!own || !takes_value(tree, child, own, records))
            return false;
    }
    return true;
}

/* Those about blocks are validated as maps, which minds only what a map needs. */
static bool takes_payload(const Tree *tree, const KeyRule *rule, bool records)
{
    KeyRule strict = *rule;
    if (strict.value == MUST_BE_ANYTHING)
        strict.value = MUST_BE_OBJECTS;
    return !tree->is_cut && payload_is_sound(tree, &strict, &(KeyFault){}) &&
           takes_value(tree, tree_root(tree), rule, records);
}

bool hytopia_engine_takes(const Seed *seed, Bytes packet)
{
    Buffer scratch = {};
    Tree tree = {.listed_scalars = UINT32_MAX};
    HytopiaReader reader;
    hytopia_open(&reader, hytopia_unzip(packet, &scratch, LIMIT_PAYLOAD_BYTES, nullptr).bytes);
    bool takes = true;
    for (PackValue start; takes && hytopia_begin(&reader, &start); hytopia_end(&reader)) {
        const KeyRule *rule = reader.message.type->payload;
        hytopia_read_payload(&reader, &tree);
        takes = rule && takes_payload(&tree, rule, seed->has_records);
    }
    tree_free(&tree);
    buffer_free(&scratch);
    return takes && !reader.unpacker.error;
}
