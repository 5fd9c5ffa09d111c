/* Counts with their bytes, alone and by message type. */
#pragma once

#include "dissect/records/message.h"

typedef struct {
    uint64_t count, bytes;
} Tally;

static inline void tally_add(Tally *sum, Tally more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
}

static inline void tally_subtract(Tally *sum, Tally part)
{
    sum->count -= part.count;
    sum->bytes -= part.bytes;
}

/* What some messages cost. */
typedef struct {
    uint64_t count, bytes;
    uint64_t sent_bytes; /* their share of their packets as those were sent */
    uint64_t play_bytes; /* of those, the ones after the init */
    uint64_t play_time;  /* in nanoseconds, added up over their connections. A summary sets it */
} Cost;

static inline void cost_add(Cost *sum, Cost more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
    sum->sent_bytes += more.sent_bytes;
    sum->play_bytes += more.play_bytes;
    sum->play_time += more.play_time;
}

/* That of one message, where how it was sent does not matter. */
static inline Cost cost_of_size(uint64_t bytes)
{
    return (Cost){1, bytes, bytes};
}

/* Below 0 if `a` is the greater as sent. */
static inline int cost_compare(Cost a, Cost b)
{
    return a.sent_bytes != b.sent_bytes ? ORDER(b.sent_bytes, a.sent_bytes)
                                        : ORDER(b.bytes, a.bytes);
}

typedef struct {
    const MessageType *type;
    Cost cost;
} TypeTally;

/* Only the types that occur, in the order of message_type_at(). Zeroed, it is empty. */
typedef ARRAY(TypeTally) TypeTallies;

/* Adds a zeroed cost for a type that has none. */
Cost *tallies_insert(TypeTallies *tallies, const MessageType *type);

static inline void tallies_add(TypeTallies *tallies, const MessageType *type, Cost more)
{
    for (size_t i = 0; i < tallies->count; i++) {
        if (tallies->items[i].type == type) {
            cost_add(&tallies->items[i].cost, more);
            return;
        }
    }
    *tallies_insert(tallies, type) = more;
}

void tallies_add_all(TypeTallies *sum, const TypeTallies *more);

/* Zero for a type that does not occur. */
Cost tallies_find(const TypeTallies *tallies, const MessageType *type);

Cost tallies_total(const TypeTallies *tallies);

/* Puts the most bytes as sent first. Nothing may be added afterwards. */
void tallies_rank(TypeTallies *tallies);

/* Leaves them empty. */
void tallies_free(TypeTallies *tallies);
