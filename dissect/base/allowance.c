#include "dissect/base/allowance.h"

#include "dissect/base/limits.h"

Allowance allowance_new(Brake brake)
{
    return (Allowance){.left = LIMIT_INFLATED_BYTES, .brake = brake};
}

void allowance_earn(Allowance *allowance, uint64_t input_bytes)
{
    allowance->left += input_bytes * LIMIT_INFLATION;
}

void allowance_spend(Allowance *allowance, uint64_t bytes)
{
    if (allowance)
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
    return !allowance || (!allowance_is_halted(allowance) && allowance->left > 0);
}

const char *allowance_refusal(const Allowance *allowance)
{
    if (allowance->halted)
        return "the reading was interrupted";
    return "the input inflates to over 512 MiB plus 1,024 times its size";
}
