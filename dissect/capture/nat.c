#include "dissect/capture/nat.h"

#include "dissect/base/hash.h"
#include "dissect/base/limits.h"
#include "dissect/base/table.h"

enum {
    FIRST_SIGHTS = 1024,
    /* Less than any MSS, since one interface may join or split what the other does not. */
    COMPARED_BYTES = 512,
    FIRST_SWEEP = 4096,
};

static constexpr Nanos LONGEST_CROSSING = SECOND;
static constexpr Nanos LONGEST_IDLE = 600 * SECOND;

typedef struct {
    uint64_t fingerprint;
    Nanos time;
    Socket source, destination;
    uint8_t hop_limit;
} FirstSight;

typedef struct {
    SocketPair key;
    Socket first_sight[2]; /* by the sides of the key */
    bool proven;
    HeldSyns syns;
    Nanos last_time;
} Alias;

struct Nat {
    FirstSight first_sights[FIRST_SIGHTS];
    Table aliases;
    size_t next_sweep;
};

Nat *nat_new()
{
    Nat *nat = NEW(Nat);
    nat->aliases = TABLE_OF(Alias);
    nat->next_sweep = FIRST_SWEEP;
    return nat;
}

void nat_free(Nat *nat)
{
    table_clear(&nat->aliases);
    free(nat);
}

static uint64_t fingerprint_of(const Segment *segment)
{
    return hash_bytes(bytes_head(segment->payload, COMPARED_BYTES),
                      (uint64_t)segment->sequence << 32 | segment->acknowledged);
}

void nat_remember(Nat *nat, const Segment *segment)
{
    uint64_t fingerprint = fingerprint_of(segment);
    nat->first_sights[fingerprint % FIRST_SIGHTS] =
        (FirstSight){fingerprint, segment->stamp.time, segment->source, segment->destination,
                     segment->hop_limit};
}

static bool same_address(const Socket *a, const Socket *b)
{
    return memcmp(a->address, b->address, sizeof a->address) == 0;
}

static const FirstSight *first_sight_of(const Nat *nat, const Segment *segment)
{
    uint64_t fingerprint = fingerprint_of(segment);
    const FirstSight *first = &nat->first_sights[fingerprint % FIRST_SIGHTS];
    bool translated = !same_address(&first->source, &segment->source) ||
                      !same_address(&first->destination, &segment->destination);
    /* A load generator may give all its clients the same numbers and bytes, but not the same port.
     * A NAT that changes the port is told from that by the hop that it counts. */
    bool one_sender =
        first->source.port == segment->source.port || first->hop_limit != segment->hop_limit;
    bool soon = llabs(segment->stamp.time - first->time) <= LONGEST_CROSSING;
    return first->fingerprint == fingerprint && translated && one_sender && soon ? first : nullptr;
}

static void forget_idle(Nat *nat, Nanos now)
{
    if (nat->aliases.count < nat->next_sweep)
        return;
    for (size_t i = nat->aliases.count; i-- > 0;) {
        Alias alias = *(Alias *)table_at(&nat->aliases, i);
        if (now - alias.last_time > LONGEST_IDLE || nat->aliases.count > LIMIT_OPEN_CONNECTIONS)
            table_remove(&nat->aliases, &alias.key);
    }
    nat->next_sweep = GREATER(2 * nat->aliases.count, FIRST_SWEEP);
}

static bool starts_anew(const Alias *alias, const Segment *segment)
{
    return segment_is_first_syn(segment) &&
           (alias->syns.count == 0 || alias->syns.segments[0].sequence != segment->sequence);
}

static void hold_syn(HeldSyns *syns, const Segment *segment)
{
    bool is_repeat = syns->count && syns->segments[0].flags == segment->flags;
    if (!(segment->flags & TCP_SYN) || is_repeat || syns->count == COUNT_OF(syns->segments))
        return;
    syns->segments[syns->count] = *segment;
    syns->segments[syns->count++].payload = NO_BYTES;
}

Sight nat_translate(Nat *nat, Segment *segment, HeldSyns *held)
{
    SocketPair key;
    Side side = socket_pair_of(segment, &key);
    Alias *alias = table_find(&nat->aliases, &key);
    held->count = 0;
    if (alias && starts_anew(alias, segment)) {
        table_remove(&nat->aliases, &key);
        alias = nullptr;
    }
    const FirstSight *first = alias && alias->proven ? nullptr : first_sight_of(nat, segment);
    if (!alias && !first)
        return SIGHT_OWN;
    if (!alias) {
        forget_idle(nat, segment->stamp.time);
        alias = table_obtain(&nat->aliases, &key, nullptr);
    }
    alias->last_time = segment->stamp.time;
    if (!alias->proven && segment_data_size(segment) == 0) {
        hold_syn(&alias->syns, segment);
        return SIGHT_UNDECIDED;
    }
    if (!alias->proven && !first) {
        *held = alias->syns;
        table_remove(&nat->aliases, &key);
        return SIGHT_OWN;
    }
    if (first) {
        alias->first_sight[side] = first->source;
        alias->first_sight[!side] = first->destination;
        alias->proven = true;
    }
    segment->source = alias->first_sight[side];
    segment->destination = alias->first_sight[!side];
    return SIGHT_SECOND;
}

bool echoes_agree(Echoes *echoes, const Segment *segment)
{
    if (segment->payload.size < 2) /* a keep-alive may repeat a number with any byte */
        return true;
    uint64_t hash = hash_bytes(segment->payload, 0);
    size_t index = hash_number(segment->sequence, 16) % COUNT_OF(echoes->slots);
    if (echoes->slots[index].sequence == segment->sequence &&
        echoes->slots[index].size == segment->payload.size)
        return echoes->slots[index].hash == hash;
    echoes->slots[index].sequence = segment->sequence;
    echoes->slots[index].size = (uint32_t)segment->payload.size;
    echoes->slots[index].hash = hash;
    return true;
}
