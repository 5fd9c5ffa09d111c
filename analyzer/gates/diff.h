/* What changed between the inits of two inputs. */
#pragma once

#include "analyzer/gates/inits.h"
#include "analyzer/picture/sprite.h"
#include "dissect/base/allowance.h"
#include "dissect/base/text.h"

typedef enum {
    CHANGE_ADDED = 1 << 0,
    CHANGE_REMOVED = 1 << 1,
    CHANGE_MOVED = 1 << 2, /* the same pixels and label under another id */
    CHANGE_RESIZED = 1 << 3,
    CHANGE_REPAINTED = 1 << 4,
    CHANGE_REENCODED = 1 << 5,
    CHANGE_RELABELLED = 1 << 6,
    CHANGE_REPEATED = 1 << 7, /* defined more or fewer times */
} Change;

/* One sprite, all messages of another type, or one field. */
typedef struct {
    unsigned changes;
    Sprite *old, *new; /* null on the side that lacks it, and both for a type */
    const MessageType *type;
    char *field; /* its path and then any meaning, safe to print */
    size_t path_size;
    uint64_t old_bytes, new_bytes;
    uint64_t old_count, new_count; /* of a type's messages, or a field's values */
    bool changes_labels;           /* relabelled, or its label is on one side only */
    bool ignored;
} DiffItem;

typedef ARRAY(DiffItem) DiffItems;

typedef struct {
    const Endpoint *old, *new; /* null on a side that lacks it */
    bool compared;             /* both sides have a complete init */
    uint64_t old_bytes, new_bytes;
    int64_t ignored_growth;
    DiffItems items;  /* those that changed, largest change first */
    DiffItems fields; /* likewise, by their own bytes, inflated */
    uint64_t added, removed, pixels_changed, relabelled; /* sprite ids, without the ignored */
    uint64_t unproven; /* pairs whose pixels were not compared, past the allowance or the brake */
    ARRAY(char *) layer_changes; /* sentences */
} EndpointDiff;

typedef struct {
    ARRAY(EndpointDiff) endpoints;
} Diff;

/* `ignored` are globs of labels. The inits must outlast the result. */
Diff diff_inits(const Inits *old, const Inits *new, const char *const *ignored,
                size_t ignored_count, Brake brake);
void diff_free(Diff *diff);

static inline int64_t diff_item_growth(const DiffItem *item)
{
    return (int64_t)item->new_bytes - (int64_t)item->old_bytes;
}

const char *change_name(Change change);

/* Add "7 'map'" or "define-object", and "resized 8x8 to 16x16, relabelled", safe to print. */
void diff_item_name(Buffer *out, const DiffItem *item);
void diff_item_reason(Buffer *out, const DiffItem *item);

/* "+4.2%", or nothing from a size of 0. */
Phrase growth_in_percent(uint64_t old_bytes, int64_t growth);

/* For diff_inits(). */
DiffItems diff_fields(const Endpoint *old, const Endpoint *new);
