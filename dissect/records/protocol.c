#include "dissect/records/protocol.h"

const Protocol protocol_none = {};

const Protocol *protocol_by_name(Bytes name)
{
    for (const Protocol *const *row = protocols; *row; row++)
        if ((*row)->dissect && bytes_is(name, (*row)->name))
            return *row;
    return nullptr;
}

const Protocol *protocol_detect(const Evidence *evidence)
{
    bool has_later = evidence->count > 0;
    for (unsigned turn = 0; has_later; turn++) {
        has_later = false;
        for (const Protocol *const *row = protocols; *row; row++) {
            has_later |= (*row)->probe_turn > turn;
            if ((*row)->probe_turn == turn && (*row)->probe && (*row)->probe(evidence))
                return *row;
        }
    }
    return nullptr;
}

const Protocol *protocol_of_path(Bytes path)
{
    for (const Protocol *const *row = protocols; *row; row++)
        if ((*row)->knows_path && (*row)->knows_path(path))
            return *row;
    return nullptr;
}

bool protocol_may_start(Bytes head, Direction *from)
{
    assert(head.size > 0);
    bool may = false;
    *from = FROM_SERVER;
    for (const Protocol *const *row = protocols; *row; row++)
        if ((*row)->probe)
            may |= !(*row)->starts_packet || (*row)->starts_packet(head, from);
    return may;
}

/* Two layouts of one protocol share a set. */
static bool is_first_with_its_set(const Protocol *const *row)
{
    const Protocol *const *first = protocols;
    while ((*first)->messages != (*row)->messages)
        first++;
    return first == row;
}

const MessageSet *message_set_at(size_t index)
{
    for (const Protocol *const *row = protocols; *row; row++)
        if (is_first_with_its_set(row) && index-- == 0)
            return (*row)->messages;
    return nullptr;
}

const MessageType *message_type_at(size_t index)
{
    const MessageSet *set;
    for (size_t i = 0; (set = message_set_at(i)); i++) {
        if (index < set->type_count)
            return &set->types[index];
        index -= set->type_count;
    }
    return nullptr;
}

size_t message_type_order(const MessageType *type)
{
    size_t before = 0;
    const MessageSet *set;
    for (size_t i = 0; (set = message_set_at(i)) && set != type->set; i++)
        before += set->type_count;
    return before + (size_t)(type - type->set->types);
}

const char *message_type_choice(size_t index)
{
    const MessageType *found = message_type_at(index);
    return found ? found->name : nullptr;
}
