#include "dissect/records/payload.h"

#include <ctype.h>

const KeyRule *key_rule_find(const KeyRule *rules, Bytes key)
{
    char padded[sizeof rules->key] = {};
    if (!rules || key.size >= sizeof padded)
        return nullptr;
    for (size_t i = 0; i < key.size; i++)
        padded[i] = (char)(key.data[i] ? key.data[i] : ' ');
    bool is_one_character = key.size == 1 && key.data[0] < 0x80 && isalnum(key.data[0]);
    for (; rules->meaning; rules++)
        if (rules->key[0] == '?' ? is_one_character
                                 : memcmp(rules->key, padded, sizeof padded) == 0)
            return rules;
    return nullptr;
}
