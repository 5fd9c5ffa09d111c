#include "dissect/protocols/hytopia/key_checks.h"

#include "dissect/codec/msgpack.h"

static bool check_value(const Tree *tree, const Node *node, const KeyRule *rule, KeyFault *fault);

COLD static bool refuse_value(const Node *node, Requirement requirement, KeyFault *fault)
{
    static const char *const wanted[] = {
        [MUST_BE_NUMBER] = "a number",
        [MUST_BE_BOOLEAN] = "true or false",
        [MUST_BE_TEXT] = "text",
        [MUST_BE_VECTOR] = "3 numbers",
        [MUST_BE_QUATERNION] = "4 numbers",
        [MUST_BE_COLOR] = "3 numbers from 0 to 255",
        [MUST_BE_OBJECT] = "an object",
        [MUST_BE_OBJECTS] = "an array of objects",
    };
    static const char *const kinds[] = {"null", "undefined",   "a boolean", "a number",
                                        "text", "binary data", "",          "an object"};
    Phrase found = phrase("%s", kinds[node->kind]);
    if (node->kind == NODE_ARRAY)
        found = phrase("an array of %u %s%s", node->count,
                       node->has_only_numbers ? "number" : "other value", plural(node->count));
    *fault = (KeyFault){.what = phrase("expected %s, found %s", wanted[requirement], found.text)};
    return false;
}

static bool is_numbers(const Node *node, uint32_t count)
{
    return node->has_only_numbers && node->count == count;
}

static bool check_color(const Tree *tree, const Node *node, KeyFault *fault)
{
    if (!is_numbers(node, 3))
        return refuse_value(node, MUST_BE_COLOR, fault);
    Unpacker unpacker;
    unpack_open(&unpacker, tree_bytes(tree, node));
    for (uint32_t left = unpack_value(&unpacker).count; left > 0; left--) {
        double part = pack_real(unpack_value(&unpacker));
        if (!(part >= 0 && part <= UINT8_MAX)) {
            *fault = (KeyFault){.what = phrase("expected numbers from 0 to 255, found %g", part)};
            return false;
        }
    }
    return true;
}

/* Keys mostly come in the order of their rules, so the one after the last is tried first. */
ALWAYS_INLINE const KeyRule *rule_for(const KeyRule *rules, const KeyRule *guess, Bytes key)
{
    bool is_guess = key.size == 1 && guess->key[0] == (char)key.data[0] && !guess->key[1] &&
                    guess->meaning && key.data[0] != '?';
    return is_guess ? guess : key_rule_find(rules, key);
}

static bool check_members(const Tree *tree, const Node *object, const KeyRule *rules,
                          KeyFault *fault)
{
    unsigned present = 0; /* a bit for each required one */
    const KeyRule *guess = rules;
    FOR_EACH_CHILD(member, object)
    {
        const KeyRule *rule = rule_for(rules, guess, tree_key(tree, member));
        if (!rule || node_is_absent(member))
            continue;
        guess = rule + 1;
        if (rule->is_required)
            present |= 1U << (rule - rules);
        if (!check_value(tree, member, rule, fault)) {
            fault->way = phrase(".%.*s%s", PRINT_BYTES(tree_key(tree, member)), fault->way.text);
            return false;
        }
    }
    for (const KeyRule *rule = rules; rule->is_required; rule++) {
        if (!(present >> (rule - rules) & 1)) {
            *fault = (KeyFault){.what = phrase("it lacks '%s', its %s", rule->key, rule->meaning)};
            return false;
        }
    }
    return true;
}

static bool check_objects(const Tree *tree, const Node *array, const KeyRule *rule, KeyFault *fault)
{
    if (array->kind != NODE_ARRAY)
        return refuse_value(array, MUST_BE_OBJECTS, fault);
    uint32_t count = 0;
    FOR_EACH_CHILD(element, array)
    count += element->kind == NODE_OBJECT;
    if (count < array->count)
        return refuse_value(array, MUST_BE_OBJECTS, fault);
    count = 0;
    FOR_EACH_CHILD(element, array)
    {
        if (!check_members(tree, element, rule->members, fault)) {
            fault->way = phrase("[%u]%s", count, fault->way.text);
            return false;
        }
        count++;
    }
    return true;
}

static bool check_value(const Tree *tree, const Node *node, const KeyRule *rule, KeyFault *fault)
{
    bool fits = true;
    switch (rule->value) {
    case MUST_BE_ANYTHING:
        break;
    case MUST_BE_NUMBER:
        fits = node->kind == NODE_NUMBER;
        break;
    case MUST_BE_BOOLEAN:
        fits = node->kind == NODE_BOOLEAN;
        break;
    case MUST_BE_TEXT:
        fits = node->kind == NODE_TEXT;
        break;
    case MUST_BE_VECTOR:
        fits = is_numbers(node, 3);
        break;
    case MUST_BE_QUATERNION:
        fits = is_numbers(node, 4);
        break;
    case MUST_BE_COLOR:
        return check_color(tree, node, fault);
    case MUST_BE_OBJECT:
        fits = node->kind == NODE_OBJECT;
        if (fits && rule->members)
            return check_members(tree, node, rule->members, fault);
        break;
    case MUST_BE_OBJECTS:
        return check_objects(tree, node, rule, fault);
    }
    return fits || refuse_value(node, rule->value, fault);
}

bool payload_is_sound(const Tree *tree, const KeyRule *rule, KeyFault *fault)
{
    return check_value(tree, tree_root(tree), rule, fault);
}
