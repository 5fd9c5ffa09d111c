/* How much a run may inflate, and the brake that stops it at once.
 *
 * Compression nests: a gzipped capture may hold deflated packets that hold zlib sprites, and each
 * layer multiplies by a thousand. So every layer draws on one allowance, which only the bytes of
 * the input fill. A null allowance has no end.
 */
#pragma once

#include "dissect/base/bytes.h"

/* Long work asks it every millisecond or so. Zeroed, it is never pulled. */
typedef struct {
    bool (*is_pulled)(void *context);
    void *context;
} Brake;

static inline bool brake_is_pulled(const Brake *brake)
{
    return brake->is_pulled && brake->is_pulled(brake->context);
}

typedef struct Allowance Allowance;

/* Gives the allowance of another thread, once that may be touched. Zeroed, there is none. */
typedef struct {
    Allowance *(*reach)(void *context);
    void *context;
} Lender;

struct Allowance {
    uint64_t left; /* in bytes inflated, or in work that takes as long */
    Brake brake;
    Lender lender; /* from whom it borrows a little at a time */
    bool halted;   /* by the brake, for good */
};

/* What a run has before its first byte. */
Allowance allowance_new(Brake brake);

void allowance_earn(Allowance *allowance, uint64_t input_bytes);
void allowance_spend(Allowance *allowance, uint64_t bytes);

/* Whether more work may begin. One that is used up opens again with more input. */
bool allowance_is_open(Allowance *allowance);
bool allowance_is_halted(Allowance *allowance);

/* Why it is not open, as a clause. */
const char *allowance_refusal(const Allowance *allowance);
