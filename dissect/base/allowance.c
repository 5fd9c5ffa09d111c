#include "dissect/base/allowance.h"

#include "dissect/base/limits.h"

enum {
    LOAN_BYTES = 8 * MIB,
};

Allowance allowance_new(Brake brake)
{
    return (Allowance){.left = LIMIT_INFLATED_BYTES, .brake = brake};
}

void allowance_earn(Allowance *allowance, uint64_t input_bytes)
{
    allowance->left += input_bytes * LIMIT_INFLATION;
}

COLD static void borrow(Allowance *allowance, uint64_t owed)
{
    Allowance *lender = allowance->lender.reach(allowance->lender.context);
    allowance_spend(lender, owed);
    allowance->left = LESSER(lender->left, (uint64_t)LOAN_BYTES);
    lender->left -= allowance->left;
}

void allowance_spend(Allowance *allowance, uint64_t bytes)
{
    if (allowance && allowance->lender.reach && bytes > allowance->left)
        borrow(allowance, bytes - allowance->left);
    else if (allowance)
        allowance->left -= LESSER(bytes, allowance->left);
}

bool allowance_is_halted(Allowance *allowance)
{
    if (!allowance->halted)
        allowance->halted = brake_is_pulled(&allowance->brake);
    return allowance->halted;
}

bool allowance_is_open(Allowance *allowance)
{
    if (allowance && allowance->lender.reach && allowance->left == 0)
        borrow(allowance, 0);
    return !allowance || (!allowance_is_halted(allowance) && allowance->left > 0);
}

const char *allowance_refusal(const Allowance *allowance)
{
    if (allowance->halted)
        return "the reading was interrupted";
    return "the input inflates to over 512 MiB plus 1,024 times its size";
}
