#include "analyzer/store/listing.h"

#include "analyzer/rows/filter.h"
#include "analyzer/rows/top_rows.h"
#include "analyzer/words/units.h"

enum {
    SORTED_TEXT_BYTES = 256,
    WORD_BITS = 64,
    CHEAP_ROWS_PER_LOOK_AT_CLOCK = 64,
};

typedef struct {
    uint64_t before; /* the bits set in earlier words */
    uint64_t bits;
} Word;

struct Listing {
    RowReader reader;
    Query query;
    Filter *filter;
    bool whole; /* every key of the range is a row, so nothing need be found or kept */
    KeyRange seen;
    Queue words;
    uint64_t marked;
    TopRows top;
    uint64_t version; /* of the store at the start */
    bool lost_top_rows;
};

static bool reads(const Listing *listing, const char *column)
{
    return (listing->filter && filter_uses(listing->filter, column)) ||
           (listing->query.sort && strcmp(listing->query.sort->name, column) == 0);
}

static bool is_scoped(const RowReader *reader)
{
    return reader->source->covers && (reader->source->sparse || reader->scope.connection);
}

Listing *listing_new(const RowSource *source, const Store *store, Scope scope, Query query,
                     Error *error)
{
    Filter *filter = query.filter ? filter_parse(query.filter, source->type(), error) : nullptr;
    if (query.filter && !filter)
        return nullptr;
    Listing *listing = NEW(Listing);
    listing->reader = row_reader(source, store, scope);
    listing->query = query;
    listing->query.filter = filter ? memory_copy(bytes_of_text(query.filter)) : nullptr;
    listing->filter = filter;
    listing->whole = !filter && !query.sort && !is_scoped(&listing->reader);
    listing->reader.wants_labels = reads(listing, "sprite_label") || reads(listing, "summary");
    top_rows_init(&listing->top, query.sort ? query.sort->kind : KIND_NUMBER, query.descending,
                  MOST_SORTED_ROWS);
    listing->version = store->version;
    return listing;
}

void listing_free(Listing *listing)
{
    if (!listing)
        return;
    row_reader_free(&listing->reader);
    free((void *)listing->query.filter);
    if (listing->filter)
        filter_free(listing->filter);
    queue_free(&listing->words);
    ranking_free(&listing->top.rows);
    free(listing);
}

static Word *word_at(const Listing *listing, uint64_t index)
{
    return queue_at(&listing->words, index, sizeof(Word));
}

static void mark(Listing *listing, uint64_t key)
{
    Queue *words = &listing->words;
    if (queue_count(words) == 0)
        words->first = words->end = key / WORD_BITS;
    while (words->end <= key / WORD_BITS)
        ((Word *)queue_add(words, sizeof(Word)))->before = listing->marked;
    word_at(listing, key / WORD_BITS)->bits |= (uint64_t)1 << key % WORD_BITS;
    listing->marked++;
}

static uint64_t marked_before(const Listing *listing, uint64_t key)
{
    const Queue *words = &listing->words;
    if (key / WORD_BITS >= words->end || queue_count(words) == 0)
        return listing->marked;
    if (key / WORD_BITS < words->first)
        return word_at(listing, words->first)->before;
    const Word *word = word_at(listing, key / WORD_BITS);
    uint64_t below = ((uint64_t)1 << key % WORD_BITS) - 1;
    return word->before + (uint64_t)__builtin_popcountll(word->bits & below);
}

static void rank(TopRows *top, uint64_t key, Value value)
{
    if (is_present(value) && kind_is_text(top->kind))
        value.text = bytes_head(value.text, SORTED_TEXT_BYTES);
    RankedRow row = {key, value};
    if (ranking_admits(&top->rows, &row))
        top_rows_add(top, row);
}

static void consider(Listing *listing, uint64_t key)
{
    const Column *sort = listing->query.sort;
    Row row;
    if ((listing->filter || sort) &&
        !(row_reader_load(&listing->reader, key, &row) && filter_matches(listing->filter, &row)))
        return;
    if (sort)
        rank(&listing->top, key, column_value(sort, &row));
    else
        mark(listing, key);
}

static void forget_before(Listing *listing, uint64_t first)
{
    if (first == listing->seen.first)
        return;
    listing->seen = (KeyRange){first, GREATER(first, listing->seen.end)};
    listing->words.first =
        LESSER(GREATER(listing->words.first, first / WORD_BITS), listing->words.end);
    listing->lost_top_rows |= top_rows_forget_before(&listing->top, first) && listing->top.rows.cut;
}

bool listing_work(Listing *listing, Nanos deadline)
{
    RowReader *reader = &listing->reader;
    KeyRange range = reader->source->range(reader);
    forget_before(listing, range.first);
    bool cheap = reader->source->cheap || (!listing->filter && !listing->query.sort);
    bool covered = true;
    uint64_t key = listing->whole ? range.end : listing->seen.end;
    uint64_t run_end = is_scoped(reader) ? key : range.end;
    for (unsigned steps = 1; key < range.end; steps++) {
        if (key == run_end)
            covered = reader->source->covers(reader, key, &run_end);
        if (covered)
            consider(listing, key++);
        else
            key = run_end;
        if ((!cheap || steps % CHEAP_ROWS_PER_LOOK_AT_CLOCK == 0) && clock_steady() >= deadline)
            break;
    }
    listing->seen.end = key;
    ranking_settle(&listing->top.rows);
    return key >= range.end;
}

double listing_progress(const Listing *listing)
{
    KeyRange range = listing->reader.source->range(&listing->reader);
    return (double)(GREATER(listing->seen.end, range.first) - range.first) /
           (double)GREATER(range.end - range.first, 1);
}

bool listing_reads_changing(const Listing *listing)
{
    const RowSource *source = listing->reader.source;
    const RowType *type = source->type();
    for (size_t i = 0; source->changes && i < type->count; i++)
        if (source->changes(type->columns[i].name) && reads(listing, type->columns[i].name))
            return true;
    return false;
}

bool listing_is_stale(const Listing *listing)
{
    return listing->lost_top_rows ||
           (listing->version != listing->reader.packets.store->version &&
            (listing->reader.source->sparse || listing_reads_changing(listing)));
}

Query listing_query(const Listing *listing)
{
    return listing->query;
}

uint64_t listing_count(const Listing *listing)
{
    return listing->query.sort ? listing->top.rows.count
                               : listing_position_of(listing, listing->seen.end);
}

bool listing_is_cut(const Listing *listing)
{
    return listing->top.rows.cut;
}

uint64_t listing_key_at(const Listing *listing, uint64_t position)
{
    if (listing->query.sort)
        return top_rows_at(&listing->top, position)->key;
    if (listing->whole)
        return listing->seen.first + position;
    uint64_t rank = position + marked_before(listing, listing->seen.first);
    uint64_t index = queue_search(&listing->words, sizeof(Word), offsetof(Word, before), rank);
    uint64_t bits = word_at(listing, index)->bits;
    for (uint64_t skipped = word_at(listing, index)->before; skipped < rank; skipped++)
        bits &= bits - 1;
    return index * WORD_BITS + (uint64_t)__builtin_ctzll(bits);
}

uint64_t listing_position_of(const Listing *listing, uint64_t key)
{
    if (listing->query.sort) {
        for (size_t i = 0; i < listing->top.rows.count; i++)
            if (top_rows_at(&listing->top, i)->key == key)
                return i;
        return NO_KEY;
    }
    key = LESSER(GREATER(key, listing->seen.first), listing->seen.end);
    return listing->whole
               ? key - listing->seen.first
               : marked_before(listing, key) - marked_before(listing, listing->seen.first);
}
