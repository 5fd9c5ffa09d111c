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

typedef struct {
    const MessageType *type;
    Tally tally;
} TypeTally;

/* Only the types that occur, in the order of message_type_at(). Zeroed, it is empty. */
typedef ARRAY(TypeTally) TypeTallies;

/* Adds a zeroed tally for a type that has none. */
Tally *tallies_insert(TypeTallies *tallies, const MessageType *type);

static inline void tallies_add(TypeTallies *tallies, const MessageType *type, Tally more)
{
    for (size_t i = 0; i < tallies->count; i++) {
        if (tallies->items[i].type == type) {
            tally_add(&tallies->items[i].tally, more);
            return;
        }
    }
    *tallies_insert(tallies, type) = more;
}

void tallies_add_all(TypeTallies *sum, const TypeTallies *more);

/* Zero for a type that does not occur. */
Tally tallies_find(const TypeTallies *tallies, const MessageType *type);

Tally tallies_total(const TypeTallies *tallies);

/* Puts the most bytes first. Nothing may be added afterwards. */
void tallies_rank(TypeTallies *tallies);

/* Leaves them empty. */
void tallies_free(TypeTallies *tallies);
