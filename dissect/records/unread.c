#include "dissect/records/unread.h"

static const struct {
    const char *name, *words;
} causes[CAUSE_COUNT] = {
#define X(name, key, words) {key, words},
    CAUSES(X)
#undef X
};

const char *cause_name(Cause cause)
{
    return causes[cause].name;
}

const char *cause_in_words(Cause cause)
{
    return causes[cause].words;
}

void unread_add(Unread *sum, Unread more)
{
    sum->count += more.count;
    sum->bytes += more.bytes;
    if (more.connection && (!sum->connection || more.connection < sum->connection))
        sum->connection = more.connection;
}
