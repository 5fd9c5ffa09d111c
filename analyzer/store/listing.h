/* The rows of a source that are in scope and pass a filter, in some order. They are found a slice
 * of time at a go, and kept as a bit a row, or as the top rows of a sort. */
#pragma once

#include "analyzer/store/row_sources.h"

enum {
    MOST_SORTED_ROWS = 10000,
};

typedef struct {
    const char *filter; /* may be null */
    const Column *sort; /* likewise */
    bool descending;
} Query;

typedef struct Listing Listing;

/* Null for a mistake in the filter. */
Listing *listing_new(const RowSource *source, const Store *store, Scope scope, Query query,
                     Error *error);
void listing_free(Listing *listing);

/* Takes in new rows until the steady clock reaches `deadline`. Returns whether none are left. */
bool listing_work(Listing *listing, Nanos deadline);
double listing_progress(const Listing *listing);

/* Whether rows that it has read may have changed since, so that only a new listing is right. */
bool listing_is_stale(const Listing *listing);

/* Whether the query reads a column whose values come or change later. */
bool listing_reads_changing(const Listing *listing);

Query listing_query(const Listing *listing);
uint64_t listing_count(const Listing *listing);

/* Whether a sort has left rows out. */
bool listing_is_cut(const Listing *listing);

/* `position` must be below the count. */
uint64_t listing_key_at(const Listing *listing, uint64_t position);

/* For a key that is not listed: where it would be, or NO_KEY in a sorted listing. */
uint64_t listing_position_of(const Listing *listing, uint64_t key);
